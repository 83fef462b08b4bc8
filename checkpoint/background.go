package checkpoint

// Background does some pieces of work in order, while its caller goes on.
type Background interface {
	// Add queues work, which is left out if an earlier piece has failed since the last Wait.
	Add(work func() error)
	// Wait returns once all is done, with the first error.
	Wait() error
	// Idle reports whether Wait would return at once.
	Idle() bool
}

// WriteBeside has Later use a Background.
func (s *Store) WriteBeside(b Background) {
	s.catchUp()
	s.background = b
}

// Later does some writing, in the background if the store has one. Its error may then come from the next Wait.
//
// The writing is done on a copy of the store, and every other method first waits for it and takes that copy over.
// So the disk sees the same operations in the same order as if nothing had gone on meanwhile.
func (s *Store) Later(write func(*Store) error) error {
	if s.background == nil {
		return write(s)
	}
	if s.ahead == nil {
		ahead := *s
		s.ahead = &ahead
	}
	ahead := s.ahead
	s.background.Add(func() error { return write(ahead) })
	return nil
}

// Wait returns once all writing is done, with any error of Later that has not been returned yet.
func (s *Store) Wait() (err error) {
	s.catchUp()
	err, s.lateErr = s.lateErr, nil
	return err
}

// Idle reports whether Wait would return at once.
func (s *Store) Idle() bool { return s.ahead == nil || s.background.Idle() }

func (s *Store) catchUp() {
	if s.ahead == nil {
		return
	}
	err := s.background.Wait()
	*s = *s.ahead
	if s.lateErr == nil {
		s.lateErr = err
	}
}
