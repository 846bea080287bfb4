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

// SQUARED_GAP leaves in out the square of what lies between the sides in low and high and the eight
// boxes' sides at offset. For a NaN, VMAXPS gives its first operand here. Y9 is zero.
#define SQUARED_GAP(offset, low, high, out) \
	VSUBPS (offset+128)(AX), low, out; \
	VMAXPS Y9, out, out; \
	VMOVUPS (offset)(AX), Y6; \
	VSUBPS high, Y6, Y6; \
	VMAXPS out, Y6, out; \
	VMULPS out, out, out

// EIGHT_GAPS stores eight squares at offset, and leaves in mask a bit for each used place within the limit in Y8.
#define EIGHT_GAPS(offset, mask) \
	SQUARED_GAP(offset, Y0, Y2, Y4); \
	SQUARED_GAP(offset+64, Y1, Y3, Y5); \
	VADDPS Y4, Y5, Y4; \
	VMOVUPS Y4, (offset)(DI); \
	VCMPPS AT_MOST, Y8, Y4, Y4; \
	VMOVUPS (offset)(AX), Y5; \
	VCMPPS AT_MOST, (offset+128)(AX), Y5, Y5; \
	VANDPS Y4, Y5, Y4; \
	VMOVMSKPS Y4, mask

// func gaps(n *node, b *box32, limit float32, squares *[fanOut]float32) uint32
TEXT ·gaps(SB), NOSPLIT, $0-36
	CMPB ·useAVX(SB), $0
	JEQ  portable
	MOVQ n+0(FP), AX
	MOVQ b+8(FP), BX
	MOVQ squares+24(FP), DI
	VBROADCASTSS 0(BX), Y0
	VBROADCASTSS 4(BX), Y1
	VBROADCASTSS 8(BX), Y2
	VBROADCASTSS 12(BX), Y3
	VBROADCASTSS limit+16(FP), Y8
	VXORPS Y9, Y9, Y9
	EIGHT_GAPS(0, CX)
	EIGHT_GAPS(32, DX)
	VZEROUPPER
	SHLL $8, DX
	ORL  DX, CX
	MOVL CX, ret+32(FP)
	RET

portable:
	JMP ·gapsPortable(SB)
