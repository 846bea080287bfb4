package columnfile

import (
	"encoding/binary"
	"errors"
)

var errShortPage = errors.New("it ends before its last value")

// decodeRuns fills out from Parquet's mix of repeated and bit-packed runs, and returns the greatest value.
func decodeRuns(out []int32, data []byte, width int) (greatest uint32, err error) {
	if width > 32 {
		return 0, errors.New("its values are wider than 32 bits")
	}
	for len(out) > 0 {
		header, n := binary.Uvarint(data)
		if n <= 0 || header>>1 == 0 || header>>32 != 0 {
			return 0, errShortPage
		}
		data = data[n:]
		length, packed := int(header>>1), header&1 == 1
		count, bytes := min(length, len(out)), (width+7)/8
		if packed {
			count = min(8*length, len(out))
			bytes = (count*width + 7) / 8
		}
		if bytes > len(data) {
			return 0, errShortPage
		}
		if packed {
			greatest = max(greatest, unpack(out[:count], data, width))
		} else {
			value := uint32(littleEndianPrefix(data[:bytes]))
			for i := range out[:count] {
				out[i] = int32(value)
			}
			greatest = max(greatest, value)
		}
		out, data = out[count:], data[bytes:]
	}
	return greatest, nil
}

func unpack(out []int32, data []byte, width int) (greatest uint32) {
	mask := uint64(1)<<width - 1
	// Eight values take width bytes. Up to 14 bits each, four fit a word that starts at most half a byte early.
	const widestInFours = 14
	for shift := uint(width) & 15; width <= widestInFours && len(out) >= 8 && len(data) >= width+8; out, data = out[8:], data[width:] {
		first, second := binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[width/2:])>>(4*(shift&1))
		greatest = max(greatest, unpackFour((*[4]int32)(out), first, shift, mask), unpackFour((*[4]int32)(out[4:]), second, shift, mask))
	}
	for i := range out {
		bit := uint(i * width)
		value := uint32(littleEndianPrefix(data[bit/8:]) >> (bit % 8) & mask)
		out[i], greatest = int32(value), max(greatest, value)
	}
	return greatest
}

func unpackFour(out *[4]int32, word uint64, width uint, mask uint64) (greatest uint32) {
	a, b, c, d := word&mask, word>>width&mask, word>>width>>width&mask, word>>width>>width>>width&mask
	*out = [4]int32{int32(a), int32(b), int32(c), int32(d)}
	return uint32(max(a, b, c, d))
}

// littleEndianPrefix reads up to eight bytes.
func littleEndianPrefix(data []byte) uint64 {
	if len(data) >= 8 {
		return binary.LittleEndian.Uint64(data)
	}
	var padded [8]byte
	copy(padded[:], data)
	return binary.LittleEndian.Uint64(padded[:])
}

// isAllOnes reports whether levels of one bit start with a run of at least n ones, as they do without NULLs.
func isAllOnes(levels []byte, n int) bool {
	header, length := binary.Uvarint(levels)
	return length > 0 && length < len(levels) && header&1 == 0 && header>>1 >= uint64(n) && levels[length] == 1
}
