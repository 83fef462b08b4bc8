package twice

import (
	"context"
	"errors"
	"fmt"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/archive"
	"nimseq/engine/internal/space"
	"nimseq/verify"
)

// heldEvent is a finding that awaits the replay of the heaps below `saved`, which is 0 until the next save.
type heldEvent struct {
	engine.Event
	saved uint64
}

// searchAndWait has the search and the replay take turns on all the cores, each with half of the memory.
func (r *run) searchAndWait(ctx context.Context) (*engine.Report, error) {
	cfg, half := r.Config.Config, r.half()
	cfg.Tuning = half.Request()
	r.holdEarlier()
	cfg.OnEvent = func(e engine.Event) { r.held = append(r.held, heldEvent{Event: e}) }
	cfg.AfterSave = func(snap *checkpoint.Snapshot) (uint64, error) {
		err := r.see(snap)
		if err == nil {
			err = r.replay(ctx, snap, len(snap.Certificate) > 0, half, snap.Heaps)
		}
		twice, _ := r.follower.Replayed()
		if err == nil {
			r.announce(snap.Heaps)
		}
		return twice, err
	}
	report, stopped := r.search(ctx, cfg, r.awaitEnd)
	if report == nil || errors.As(stopped, new(mismatchError)) {
		return report, stopped
	}
	if err := r.finish(ctx); err != nil {
		return report, err
	}
	return report, stopped
}

// holdEarlier takes up the late rare heaps that are saved, and that an earlier process was still holding back.
func (r *run) holdEarlier() {
	snap, err := checkpoint.Open(r.Dir)
	if err != nil || len(r.held) > 0 {
		return
	}
	g, _, _ := archive.GameOf(snap) // The engine says what is wrong.
	for _, h := range space.Discoveries(g, snap.Space, verify.Followed(snap)) {
		r.held = append(r.held, heldEvent{engine.Event{Kind: engine.LateRareHeap, Heap: h.Heap, Value: h.Value}, snap.Heaps})
	}
}

// finish replays what is left of a search that has ended.
func (r *run) finish(ctx context.Context) error {
	snap, err := checkpoint.Open(r.Dir)
	if err != nil {
		return err
	}
	if err := r.see(snap); err != nil {
		return err
	}
	// The last round gains nothing, and judges the certificate and the bound.
	err = r.replay(ctx, snap, true, r.share(), checkpoint.MaxHeaps+1)
	_, firstGap := r.follower.Replayed()
	switch {
	case errors.As(err, new(mismatchError)):
	case firstGap < snap.Heaps:
		r.say(fmt.Sprintf("the heaps from %d on are saved, but have not been computed twice yet", firstGap))
	case err == nil:
		r.announce(snap.Heaps)
	}
	return err
}

// announce hands on the findings whose heaps have all been replayed, now that so many are saved.
func (r *run) announce(saved uint64) {
	_, firstGap := r.follower.Replayed()
	for i := range r.held {
		if r.held[i].saved == 0 {
			r.held[i].saved = saved
		}
	}
	for ; len(r.held) > 0 && r.held[0].saved <= firstGap; r.held = r.held[1:] {
		if r.OnEvent != nil {
			r.OnEvent(r.held[0].Event)
		}
	}
}
