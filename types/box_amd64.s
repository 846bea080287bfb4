#include "textflag.h"

// PAIR loads two numbers one by one. A single load would stall if Go has only just stored them.
#define PAIR(offset, base, out) \
	MOVSD  (offset)(base), out; \
	MOVHPD (offset+8)(base), out

// func extendBox(b *Box, xy []float64)
TEXT ·extendBox(SB), NOSPLIT, $0-32
	MOVQ   b+0(FP), AX
	MOVQ   xy_base+8(FP), SI
	MOVQ   xy_len+16(FP), CX
	PAIR(0, AX, X0)
	PAIR(16, AX, X1)
	SHRQ   $1, CX
	JEQ    done

	// For a NaN or a tie these instructions give their source, which is therefore the bound so far.
next:
	PAIR(0, SI, X2)
	MOVAPD X2, X3
	MINPD  X0, X2
	MAXPD  X1, X3
	MOVAPD X2, X0
	MOVAPD X3, X1
	ADDQ   $16, SI
	DECQ   CX
	JNE    next

done:
	MOVUPD X0, 0(AX)
	MOVUPD X1, 16(AX)
	RET
