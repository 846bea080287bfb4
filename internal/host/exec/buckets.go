package exec

import (
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/types"
)

// bucketCount is the number of parts into which sorts and aggregations cut their work. A bucket's number is a
// byte, and a line of the cache for each bucket takes half of a first-level cache of 32 KB.
const bucketCount = 256

// bucketCounts has a number for each bucket, for a counting sort.
type bucketCounts [bucketCount]int32

func (c *bucketCounts) count(buckets []uint8) {
	for _, bucket := range buckets {
		c[bucket]++
	}
}

// scatter puts each item where c says that the next of its bucket goes.
func (c *bucketCounts) scatter(items []int32, buckets []uint8, to []int32) {
	for i, bucket := range buckets {
		to[c[bucket]] = items[i]
		c[bucket]++
	}
}

// bucketed is the indexes of some items, by bucket.
type bucketed struct {
	items []int32
	ends  bucketCounts
}

// fill takes the bucket of each item.
func (b *bucketed) fill(buckets []uint8) {
	b.ends = bucketCounts{}
	b.ends.count(buckets)
	total := int32(0)
	for bucket, count := range b.ends {
		b.ends[bucket], total = total, total+count
	}
	b.ends.scatter(types.AllRows(len(buckets)), buckets, reuse.Sized(&b.items, len(buckets)))
}

// in returns the items of a bucket, ascending.
func (b *bucketed) in(bucket int) []int32 {
	if bucket == 0 {
		return b.items[:b.ends[0]]
	}
	return b.items[b.ends[bucket-1]:b.ends[bucket]]
}
