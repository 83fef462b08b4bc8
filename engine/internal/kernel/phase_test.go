package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// randomWalk has few bands in its windows, so that some rows fill and some do not.
func randomWalk(r *rand.Rand, residues int) Walk {
	w := Walk{Windows: make([]uint16, 1<<16), Parts: make([]Part, 256+Slack), Splits: 1 + r.IntN(3), Band: r.Int32N(3)}
	for i := range w.Windows {
		w.Windows[i] = uint16(r.IntN(2*BandLabels)) | uint16(r.IntN(2))<<15
	}
	for i := range w.Parts {
		w.Parts[i] = MakePart(uint16(r.Uint32()), r.IntN(residues), r.IntN(RowHeaps), r.IntN(MostColumns))
	}
	for range 512 {
		w.Marks, w.Bounds = append(w.Marks, ^(r.Uint32()&r.Uint32()&r.Uint32())), append(w.Bounds, r.Int32N(40)/38*r.Int32N(5))
	}
	for range residues * w.Splits {
		w.Slots = append(w.Slots, r.Int32N(512-RowHeaps))
	}
	return w
}

func TestTryPartsEqualsItsTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(15, 1))
	stayed, left := 0, 0
	for round := range 40 {
		residues := []int{1, 3, 100, MostResidues}[round%4]
		want := randomWalk(r, residues)
		var runs []PartRun
		for parts := int32(0); parts < BatchParts; parts += runs[len(runs)-1].Count {
			runs = append(runs, PartRun{
				From: r.Int32N(192), Count: min(1+r.Int32N(1<<r.IntN(8)), BatchParts-parts),
				Origin: MostColumns*WindowLabels + r.Int32N(1000), Band: r.Int32N(2)*BandLabels + r.Int32N(2)<<15,
			})
		}
		rows := make([]Row, 1+r.IntN(20), 20+RowSlack)
		for i := range rows {
			rows[i] = Row{Offset: r.Int32N(900) * WindowLabels, Residue: r.Int32N(int32(residues))}
		}
		start, wantRows := slices.Clone(want.Marks), slices.Clone(rows)
		wantRows = wantRows[:portable{}.TryParts(&want, runs, wantRows)]
		stayed, left = stayed+len(wantRows), left+len(rows)-len(wantRows)
		for _, k := range Available() {
			got, gotRows := want, slices.Clone(rows[:cap(rows)])[:len(rows)]
			got.Marks = slices.Clone(start)
			if gotRows = gotRows[:k.TryParts(&got, runs, gotRows)]; !slices.Equal(gotRows, wantRows) || !slices.Equal(got.Marks, want.Marks) {
				t.Fatalf("%s, round %d: kept %v, want %v; equal marks: %v", k.Name(), round, gotRows, wantRows, slices.Equal(got.Marks, want.Marks))
			}
		}
	}
	if stayed == 0 || left == 0 {
		t.Errorf("%d rows stayed and %d left, but the test needs both", stayed, left)
	}
}

func TestPairListsEqualsItsTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(15, 2))
	for round := range 70 {
		arcs := MostArcs >> (round % 7)
		const blocks, bands = 5, 8
		lists := int32(bands * arcs)
		keys, wanted, sources := make([]int8, blocks*lists+Slack), make([]uint64, arcs), make([]Source, (8+r.IntN(40))<<r.IntN(5))
		for i := range keys {
			keys[i] = int8(r.Uint32())
		}
		for i := range wanted {
			wanted[i] = r.Uint64() & r.Uint64() >> (64 - arcs)
		}
		wanted[0] |= 1
		for i := range sources {
			sources[i] = Source{List: lists + r.Int32N(blocks*lists), Key: int8(r.Uint32())}
		}
		origin, flip := (blocks+1)*lists, -lists|int32(r.IntN(bands)*arcs)
		want := make([]Pairing, len(sources))
		want = want[:portable{}.PairLists(want, sources, keys, origin, flip, wanted)]
		for _, k := range Available() {
			got := make([]Pairing, len(sources))
			if got = got[:k.PairLists(got, sources, keys, origin, flip, wanted)]; !slices.Equal(got, want) || len(got) == 0 {
				t.Errorf("%s, %d arcs: %v, want %v", k.Name(), arcs, got, want)
			}
		}
	}
}
