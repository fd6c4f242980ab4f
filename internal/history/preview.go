package history

import "context"

// Preview returns a journal for a dry run: it reads the same history, and keeps what it is told in memory.
// It is for one goroutine, and its lock is not to be taken.
func (j *Journal) Preview() *Journal {
	return &Journal{place: j.place, store: unwritten{j.store, map[string]*Run{}}}
}

// unwritten answers with the runs that were added to, in place of the stored ones.
type unwritten struct {
	stored store
	added  map[string]*Run
}

func (u unwritten) append(_ context.Context, run *Run, _ int, _ [][]byte) error {
	u.added[run.ID] = run
	return nil
}

func (u unwritten) recent(ctx context.Context, n int) ([]*Run, error) {
	runs, err := u.stored.recent(ctx, n)
	for i, run := range runs {
		if added := u.added[run.ID]; added != nil {
			runs[i] = added
		}
	}
	return runs, err
}
