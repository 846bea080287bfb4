#include "textflag.h"

// SPREAD copies the byte in AX to all 16 places.
#define SPREAD(out) \
	IMUL3L $0x01010101, AX, AX; \
	MOVQ   AX, out; \
	PSHUFD $0, out, out

// AT_MOST sets the bytes of value that are at most limit's to all ones, and the others to zero.
#define AT_MOST(limit, value) \
	MOVO    value, X3; \
	PMINUB  limit, X3; \
	PCMPEQB X3, value

// func fillMasks(special, nonDigits []uint64, data []byte, separator byte)
TEXT ·fillMasks(SB), NOSPLIT, $0-73
	MOVQ    special_base+0(FP), DI
	MOVQ    nonDigits_base+24(FP), DX
	MOVQ    data_base+48(FP), SI
	MOVQ    data_len+56(FP), CX
	MOVBLZX separator+72(FP), AX
	SPREAD(X4)
	MOVL    $2, AX
	SPREAD(X5)
	MOVL    $0x20, AX
	SPREAD(X6)
	MOVL    $'0', AX
	SPREAD(X7)
	MOVL    $9, AX
	SPREAD(X8)
	SHRQ    $6, CX
	SHLQ    $2, CX
	JEQ     done

next:
	MOVOU    (SI), X0
	MOVO     X0, X1
	MOVO     X0, X2
	PCMPEQB  X4, X0
	PXOR     X5, X1
	AT_MOST(X6, X1)
	POR      X1, X0
	PMOVMSKB X0, AX
	MOVW     AX, (DI)
	PSUBB    X7, X2
	AT_MOST(X8, X2)
	PMOVMSKB X2, AX
	NOTL     AX
	MOVW     AX, (DX)
	ADDQ     $16, SI
	ADDQ     $2, DI
	ADDQ     $2, DX
	DECQ     CX
	JNE      next

done:
	RET
