package engine

import (
	"context"
	"maps"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"nimseq/engine/archive"
	"nimseq/engine/internal/solver"
)

// Flip is one bit that changes in the memory of a run's solver, once that has reached a heap.
type Flip struct {
	Heap uint64
	// Kind picks one of the fields whose names match the pattern Among.
	Kind   int
	Among  string
	Random *rand.Rand
	// Flipped is the name of the field, once it has happened.
	Flipped string
}

// Run is the package's, but for the flip.
func (f *Flip) Run(ctx context.Context, cfg Config) (*Report, error) {
	wrap := func(s archive.Solver, opt solver.Options) archive.Solver {
		if opt.HistoryKeepsUp {
			return flipping{s, f}
		}
		return s
	}
	return rig{Config: cfg, wrap: wrap}.run(ctx)
}

type flipping struct {
	archive.Solver
	flip *Flip
}

func (s flipping) Advance(ctx context.Context, to uint64, sink func(solver.Batch) error) error {
	f := s.flip
	if f.Flipped == "" && to > f.Heap {
		// At a multiple of 64 the pipeline keeps its work in hand.
		if err := s.Solver.Advance(ctx, max(f.Heap&^63, s.Heaps()), sink); err != nil {
			return err
		}
		f.strike(s.Solver)
	}
	return s.Solver.Advance(ctx, to, sink)
}

func (f *Flip) strike(s archive.Solver) {
	found := fields{arrays: map[string][][]byte{}, seen: map[target]bool{}}
	found.walk("", reflect.ValueOf(s))
	among := regexp.MustCompile(f.Among)
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(found.arrays)), func(name string) bool { return !among.MatchString(name) })
	f.Flipped = names[f.Kind%len(names)]
	arrays := found.arrays[f.Flipped]
	array := arrays[f.Random.IntN(len(arrays))]
	// Much of a ring is still empty, and a flip there shows nothing.
	at := f.Random.IntN(len(array))
	for tries := 0; array[at&^1] == 0 && tries < 100; tries++ {
		at = f.Random.IntN(len(array))
	}
	array[at] ^= 1 << f.Random.IntN(8)
}

// fields finds the memory of every list of numbers that a solver holds, by the name of its field.
type fields struct {
	arrays map[string][][]byte
	seen   map[target]bool
}

type target struct {
	address unsafe.Pointer
	kind    reflect.Type
}

func (f fields) walk(name string, v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		f.walk(name, v.Elem())
	case reflect.Pointer:
		if !v.IsNil() && !f.seen[target{v.UnsafePointer(), v.Type()}] {
			f.seen[target{v.UnsafePointer(), v.Type()}] = true
			f.walk(name, v.Elem())
		}
	case reflect.Struct:
		home := v.Type().PkgPath()
		for i := 0; i < v.NumField() && strings.HasPrefix(home, "nimseq/engine/internal/"); i++ {
			f.walk(v.Type().String()+"."+v.Type().Field(i).Name, v.Field(i))
		}
	case reflect.Slice, reflect.Array:
		f.walkList(name, v)
	}
}

func (f fields) walkList(name string, v reflect.Value) {
	if v.Len() == 0 || !v.Index(0).CanAddr() {
		return
	}
	if !onlyNumbers(v.Type().Elem()) {
		for i := range v.Len() {
			f.walk(name, v.Index(i))
		}
		return
	}
	// The program's own tables lie at low addresses. The replay would read the same flip there.
	first := v.Index(0).Addr().UnsafePointer()
	if uint64(uintptr(first)) >= 1<<32 {
		f.arrays[name] = append(f.arrays[name], unsafe.Slice((*byte)(first), v.Len()*int(v.Type().Elem().Size())))
	}
}

func onlyNumbers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return onlyNumbers(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if !onlyNumbers(t.Field(i).Type) {
				return false
			}
		}
		return t.Size() > 0
	}
	return reflect.Bool <= t.Kind() && t.Kind() <= reflect.Float64
}

func TestAFlipInThePrefixOrTheWindowIsCaughtWithNoSecondComputation(t *testing.T) {
	t.Parallel()
	games := []struct {
		code  string
		heaps uint64
	}{{"0.106", 900_000}, {"4.045", 40_000}, {"0.007", 6_000}, {"0.06", 4_000}}
	for _, g := range games {
		want, caught := mustRun(t, configFor(t, g.code, g.heaps)), 0
		for seed := range 8 {
			random, cfg := rand.New(rand.NewPCG(7, uint64(seed))), configFor(t, g.code, g.heaps)
			flip := &Flip{Heap: g.heaps/8 + random.Uint64N(g.heaps/2), Kind: seed, Among: "Tape.(Prefix|window)", Random: random}
			r, err := flip.Run(t.Context(), cfg.Config)
			if err != nil {
				t.Fatalf("%s, seed %d, a flip in %s: %v", g.code, seed, flip.Flipped, err)
			}
			if r.Totals.Digest != want.Totals.Digest {
				t.Errorf("%s, seed %d: a flip in %s has spoiled the run", g.code, seed, flip.Flipped)
			}
			caught += len(r.Faults)
		}
		if caught < 4 {
			t.Errorf("%s: only %d of 8 flips are on record", g.code, caught)
		}
	}
}
