package trace

import (
	"context"
	"slices"
	"testing"
	"time"
)

func TestAReplayKeepsToTheWaitsAndTheCores(t *testing.T) {
	fan := Trace{{Serial: true, Time: 2}}
	for range 4 {
		fan = append(fan, Task{Time: 10, After: []ID{1}})
	}
	fan = append(fan, Task{Serial: true, Time: 3, After: []ID{2, 3, 4, 5}})
	for cores, want := range map[int]time.Duration{1: 45, 2: 25, 3: 25, 4: 15, 64: 15} {
		if got := fan.Replay(cores); got != want {
			t.Errorf("%d cores take %d, want %d", cores, got, want)
		}
	}
	if all, serial := fan.Work(); all != 45 || serial != 5 {
		t.Errorf("the work is %d, with %d serial", all, serial)
	}
}

func TestAJoinWaitsForEveryTaskOfItsGroup(t *testing.T) {
	ctx, recorder, err := Record(t.Context())
	if err != nil {
		t.Skip(err)
	}
	InOrder(ctx, "run", func(ctx context.Context) {
		group, join := Fork(ctx)
		group.Parallel("first")
		first := group.End()
		group.Serial("second", first)
		group.End()
		join()
	})
	want := Trace{
		{Name: "run", Serial: true},
		{Name: "first", After: []ID{1}},
		{Name: "second", Serial: true, After: []ID{1, 2}},
		{Name: "run", Serial: true, After: []ID{1, 2, 3}},
	}
	got := recorder.Trace()
	same := func(a, b Task) bool {
		return a.Name == b.Name && a.Serial == b.Serial && slices.Equal(slices.Sorted(slices.Values(a.After)), b.After)
	}
	if !slices.EqualFunc(got, want, same) {
		t.Errorf("the trace is %v", got)
	}
}
