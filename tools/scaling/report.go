package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"nimseq/engine/trace"
)

// printScaling gives a line for each number of workers. Each gain is over the first line's tasks on one core.
func printScaling(ctx context.Context, s *stretch, opt options) error {
	fmt.Printf("%s\nworkers  ns a heap  in tasks  serial  simulated gain\n", s.name)
	var first measurement
	for i, workers := range opt.workers {
		m, err := s.record(ctx, workers)
		if err != nil {
			return err
		}
		if i == 0 {
			first = m
		}
		if m.digest != first.digest {
			return fmt.Errorf("%s: the digest is %s with %d workers, and %s with %d", s.name, m.digest, workers, first.digest, opt.workers[0])
		}
		all, serial := m.trace.Work()
		fmt.Printf("%7d  %9.1f  %8.1f  %5.1f%%  %14.1f\n", workers, s.perHeap(m.processor), s.perHeap(all),
			100*ratio(serial, all), ratio(first.trace.Replay(1), m.trace.Replay(workers)))
		if opt.tasks {
			printTasks(m.trace)
		}
	}
	return nil
}

// printBare gives the processor time for a heap in runs that are not recorded.
func printBare(ctx context.Context, s *stretch, opt options) error {
	fmt.Printf("%s\nworkers  ns a heap\n", s.name)
	for _, workers := range opt.workers {
		m, err := s.measure(ctx, workers)
		if err != nil {
			return err
		}
		fmt.Printf("%7d  %9.1f\n", workers, s.perHeap(m.processor))
	}
	return nil
}

func printTasks(t trace.Trace) {
	kinds := map[string]trace.Trace{}
	for _, task := range t {
		name := task.Name
		if task.Serial {
			name += " (serial)"
		}
		kinds[name] = append(kinds[name], task)
	}
	whole, _ := t.Work()
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		tasks := kinds[name]
		all, _ := tasks.Work()
		longest := slices.MaxFunc(tasks, func(a, b trace.Task) int { return cmp.Compare(a.Time, b.Time) })
		fmt.Printf("%28s  %5.2f%% in %d tasks, the longest %v\n", name, 100*ratio(all, whole), len(tasks), longest.Time)
	}
}

// printCheck compares the gain of two cores by the clock with that of the replay. The best of a few turns counts for each time.
func printCheck(ctx context.Context, s *stretch, _ options) error {
	const turns, tolerance = 2, 0.15
	var timed, replayed [2][]time.Duration
	for range turns {
		for i, workers := range []int{1, 2} {
			plain, err := s.measure(ctx, workers)
			if err != nil {
				return err
			}
			recorded, err := s.record(ctx, workers)
			if err != nil {
				return err
			}
			timed[i] = append(timed[i], plain.elapsed)
			replayed[i] = append(replayed[i], recorded.trace.Replay(workers))
		}
	}
	measured := ratio(slices.Min(timed[0]), slices.Min(timed[1]))
	simulated := ratio(slices.Min(replayed[0]), slices.Min(replayed[1]))
	off := simulated/measured - 1
	fmt.Printf("%s: two cores gain %.2f measured, %.2f simulated (%+.0f%%)\n", s.name, measured, simulated, 100*off)
	if math.Abs(off) > tolerance {
		return fmt.Errorf("%s: the replay is more than %.0f%% off", s.name, 100*tolerance)
	}
	return nil
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }
