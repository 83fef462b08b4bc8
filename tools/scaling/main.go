// Command scaling records a stretch of a real run with more workers than the machine has cores, and replays its
// tasks on as many ideal cores. It needs Linux.
//
//	go run ./tools/scaling 0.007:20:22 grundy:26:28    # the serial share and the simulated gain
//	go run ./tools/scaling -workers 2,32 -tasks 0.06:19:20
//	go run ./tools/scaling -check 0.007:20:22          # the simulated gain of two cores against the real one
//
// The stretch goes from heap 2^FROM to heap 2^TO, as a resumed run with its saves. Only -check needs a quiet machine.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"strconv"
	"strings"
)

type options struct {
	workers            []int
	tasks, check, bare bool
	kernels, keep      string
	profile            string
}

func main() {
	log.SetFlags(0)
	opt := options{workers: []int{1, 2, 4, 16, 64}}
	flag.Func("workers", "the numbers of workers to compare, each with the first on one core (default 1,2,4,16,64)", opt.setWorkers)
	flag.BoolVar(&opt.tasks, "tasks", false, "list the time of each kind of task")
	flag.BoolVar(&opt.check, "check", false, "time one core and two, and fail if the replay is more than 15% off")
	flag.BoolVar(&opt.bare, "bare", false, "give only the processor time for a heap, without the cost of recording")
	flag.StringVar(&opt.kernels, "kernels", "", "the instruction set (default the best)")
	flag.StringVar(&opt.keep, "keep", "", "a `directory` that keeps each run up to FROM for the next call")
	flag.StringVar(&opt.profile, "profile", "", "a `file` for a profile, whose serial part pprof shows with -tagfocus order=serial")
	flag.Parse()
	if err := run(context.Background(), flag.Args(), opt); err != nil {
		log.Fatal("scaling: ", err)
	}
}

func (o *options) setWorkers(list string) error {
	o.workers = nil
	for field := range strings.SplitSeq(list, ",") {
		workers, err := strconv.Atoi(field)
		if err != nil || workers < 1 {
			return fmt.Errorf("%q is no number of workers", field)
		}
		o.workers = append(o.workers, workers)
	}
	return nil
}

func run(ctx context.Context, specs []string, opt options) error {
	if len(specs) == 0 {
		return errors.New("name a stretch as GAME:FROM:TO, such as 0.007:20:22")
	}
	scratch, err := os.MkdirTemp("", "scaling")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if opt.profile != "" {
		stop, err := startProfile(opt.profile)
		if err != nil {
			return err
		}
		defer stop()
	}
	report := printScaling
	if opt.check {
		report = printCheck
	}
	if opt.bare {
		report = printBare
	}
	var failures error
	for _, spec := range specs {
		s, err := openStretch(ctx, spec, scratch, opt)
		if err != nil {
			return err
		}
		failures = errors.Join(failures, report(ctx, s, opt))
	}
	return failures
}

func startProfile(name string) (stop func(), err error) {
	file, err := os.Create(name)
	if err != nil {
		return nil, err
	}
	return func() {
		pprof.StopCPUProfile()
		if err := file.Close(); err != nil {
			log.Print(err)
		}
	}, pprof.StartCPUProfile(file)
}
