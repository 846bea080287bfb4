#include "textflag.h"

// Ordered comparisons, which are false for the NaN of an unused place.
#define AT_LEAST $0x1d
#define AT_MOST $0x12

// EIGHT leaves in mask a bit for each of the eight boxes at offset that meets the box in Y0 to Y3.
#define EIGHT(offset, mask) \
	VCMPPS AT_LEAST, (offset+0)(AX), Y2, Y4; \
	VCMPPS AT_LEAST, (offset+64)(AX), Y3, Y5; \
	VCMPPS AT_MOST, (offset+128)(AX), Y0, Y6; \
	VCMPPS AT_MOST, (offset+192)(AX), Y1, Y7; \
	VANDPS Y4, Y5, Y4; \
	VANDPS Y6, Y7, Y6; \
	VANDPS Y4, Y6, Y4; \
	VMOVMSKPS Y4, mask

// func meets(n *node, b *box32) uint32
TEXT ·meets(SB), NOSPLIT, $0-20
	CMPB ·useAVX(SB), $0
	JEQ  portable
	MOVQ n+0(FP), AX
	MOVQ b+8(FP), BX
	VBROADCASTSS 0(BX), Y0
	VBROADCASTSS 4(BX), Y1
	VBROADCASTSS 8(BX), Y2
	VBROADCASTSS 12(BX), Y3
	EIGHT(0, CX)
	EIGHT(32, DX)
	VZEROUPPER
	SHLL $8, DX
	ORL  DX, CX
	MOVL CX, ret+16(FP)
	RET

portable:
	JMP ·meetsPortable(SB)
