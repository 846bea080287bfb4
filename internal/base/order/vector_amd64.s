#include "textflag.h"

// ORDER leaves -1, 0 or 1 in each quarter of the register, for the four rows at a byte offset.
#define ORDER(offset, register) \
	VPAND    offset(SI), Y0, Y1; \
	VPAND    offset(DI), Y0, Y2; \
	VPCMPGTQ Y2, Y1, Y3;         \
	VPCMPGTQ Y1, Y2, register;   \
	VPSUBQ   Y3, register, register

// func compareEights(a, b *int64, mask int64, out *int8, rows int)
TEXT ·compareEights(SB), NOSPLIT, $0-40
	MOVQ         a+0(FP), SI
	MOVQ         b+8(FP), DI
	MOVQ         mask+16(FP), AX
	MOVQ         out+24(FP), DX
	MOVQ         rows+32(FP), CX
	VMOVQ        AX, X0
	VPBROADCASTQ X0, Y0

next:
	ORDER(0, Y4)
	ORDER(32, Y5)

	// Take the low half of each, put the rows back in order, and narrow them to bytes.
	VSHUFPS      $0x88, Y5, Y4, Y4
	VPERMQ       $0xD8, Y4, Y4
	VEXTRACTI128 $1, Y4, X5
	VPACKSSDW    X5, X4, X4
	VPACKSSWB    X4, X4, X4
	VMOVQ        X4, (DX)
	ADDQ         $64, SI
	ADDQ         $64, DI
	ADDQ         $8, DX
	SUBQ         $8, CX
	JNE          next
	VZEROUPPER
	RET
