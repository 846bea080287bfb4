package spill

// Flush writes the last chunk too, and lets go of its memory. More rows may follow.
func (r *Run) Flush() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var err error
	if r.tailRows > 0 {
		err = r.flush()
	}
	r.tail = nil
	return err
}

// ChunkRows returns the number of rows in one of a run's chunks, for a reader that seeks.
func (r *Run) ChunkRows(index int) int {
	if index == len(r.chunks) {
		return r.tailRows
	}
	return r.chunks[index].rows
}
