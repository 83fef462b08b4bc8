package sequence_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/big"
	"os"

	"nimseq/engine"
	"nimseq/engine/game"
	"nimseq/engine/sequence"
)

// Kayles has a period, so the value of any heap is a call away.
func Example() {
	kayles, err := game.Parse("kayles")
	if err != nil {
		log.Fatal(err)
	}
	heap := new(big.Int).Exp(big.NewInt(10), big.NewInt(30), nil)
	fmt.Println(sequence.New(kayles, sequence.Options{}).Value(context.Background(), heap))
	// Output: 1 <nil>
}

func ExampleSequence_Read() {
	grundy, err := game.Parse("grundy")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sequence.New(grundy, sequence.Options{}).Read(context.Background(), big.NewInt(3), 12))
	// Output: [1 0 2 1 0 2 1 0 2 1 3 2] <nil>
}

func ExampleSequence_FindPeriod() {
	for _, name := range []string{"0.137", "0.007"} {
		g, err := game.Parse(name)
		if err != nil {
			log.Fatal(err)
		}
		found, err := sequence.New(g, sequence.Options{SearchHeaps: 1000}).FindPeriod(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		if p := found.Proof; p != nil {
			// p.Certificate is the file that package verify checks.
			fmt.Printf("%s has period %d from heap %d (%s)\n", g, p.Period, p.Preperiod, p.Theorem)
		} else {
			fmt.Printf("%s has no proved period in %d heaps\n", g, found.Heaps)
		}
	}
	// Output:
	// 0.137 has period 34 from heap 52 (guy-smith)
	// 0.007 has no proved period in 1000 heaps
}

func ExampleSequence_Solve() {
	nim, err := game.Parse("nim")
	if err != nil {
		log.Fatal(err)
	}
	position, err := sequence.New(nim, sequence.Options{}).Solve(context.Background(), big.NewInt(3), big.NewInt(4), big.NewInt(5))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(position.Value, position.Moves)
	// Output: 2 [take 2 from the heap of 3, leaving 1]
}

// A proved period answers for heaps of any size.
func ExampleSequence_Solve_kayles() {
	kayles, _ := game.Parse("kayles")
	heap, _ := new(big.Int).SetString("1000000000000000000000000000000", 10)
	position, err := sequence.New(kayles, sequence.Options{}).Solve(context.Background(), heap, big.NewInt(41))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(position.Winner, "wins:", position.Moves[2])
	// Output: first wins: take 1 from the heap of 41, leaving 40
}

func ExampleOpen() {
	if err := valueFromARun(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output: heap 1222 of Grundy's game has value 0
}

func valueFromARun(ctx context.Context) (err error) {
	dir, err := os.MkdirTemp("", "grundy")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	grundy, err := game.Parse("grundy")
	if err != nil {
		return err
	}
	if _, err := engine.Run(ctx, engine.Config{Game: &grundy, Dir: dir, Heaps: 2000}); err != nil {
		return err
	}

	s, err := sequence.Open(dir, sequence.Options{})
	if err != nil {
		return err
	}
	value, err := s.Value(ctx, big.NewInt(1222))
	fmt.Println("heap 1222 of", s.Game().Name(), "has value", value)
	return err
}
