package columnfile

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/pierrec/lz4/v4"
)

// legacyLZ4 decodes Parquet's older LZ4 codec, which arrow-go lacks. Writers never agreed on it: Hadoop's
// put lengths before each block, early parquet-cpp wrote one bare block, and early parquet-rs an LZ4 frame.
// All else is the codec for bare blocks.
type legacyLZ4 struct{ compress.Codec }

func init() {
	if _, err := compress.GetCodec(compress.Codecs.Lz4); err != nil { // or the program has brought its own
		bare, _ := compress.GetCodec(compress.Codecs.Lz4Raw) // which is built in
		compress.RegisterCodec(compress.Codecs.Lz4, legacyLZ4{bare})
	}
}

// DecodeWithError implements [compress.ErrorCodec]. out has the length that the page's header gives.
func (c legacyLZ4) DecodeWithError(out, in []byte) ([]byte, error) {
	if isFrame, _ := lz4.ValidFrameHeader(in); isFrame {
		_, err := io.ReadFull(lz4.NewReader(bytes.NewReader(in)), out)
		return out, err
	}
	if decodeHadoopBlocks(out, in) {
		return out, nil
	}
	return compress.Decode(c.Codec, out, in)
}

// decodeHadoopBlocks reports whether in has Hadoop's framing and just fills out. A run there has its
// decoded length, and then one or more blocks, each after its own length.
func decodeHadoopBlocks(out, in []byte) bool {
	length := func(most int) (n int, ok bool) {
		if len(in) < 4 {
			return 0, false
		}
		n, in = int(binary.BigEndian.Uint32(in)), in[4:]
		return n, n <= most
	}
	for len(out) > 0 {
		left, ok := length(len(out))
		for ok && left > 0 {
			var stored int
			if stored, ok = length(len(in) - 4); ok {
				decoded, err := lz4.UncompressBlock(in[:stored], out[:left])
				in, out, left, ok = in[stored:], out[decoded:], left-decoded, err == nil
			}
		}
		if !ok {
			return false
		}
	}
	return true
}
