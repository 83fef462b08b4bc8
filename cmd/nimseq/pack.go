package main

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/verify"
)

func packCommand() *cli.Command {
	return &cli.Command{
		Name:      "pack",
		Usage:     "put verify's receipts into one file",
		ArgsUsage: "RECEIPTS... FILE.jsonl",
		Description: `Adds the receipts in directories or in other packs to FILE.jsonl, and leaves them where they are.
A pack counts wherever a directory of receipts does, and also inside one.

Examples:
  nimseq pack receipts grundy.jsonl
  nimseq pack from-laptop from-cluster.jsonl grundy.jsonl`,
		Flags:  []cli.Flag{jsonFlag()},
		Action: taking(2, anyNumber, packReceipts),
	}
}

func packReceipts(c *cli.Context, args []string) error {
	sources, file := args[:len(args)-1], args[len(args)-1]
	packed, err := verify.Pack(file, sources...)
	if err != nil {
		return err
	}
	if n := len(packed.Ignored); n > 0 {
		say(c.App.ErrWriter, fmt.Sprintf("left out %s that cannot be read, such as %s", quantity.Plural(n, "receipt"), packed.Ignored[0]))
	}
	return printResult(c, packResult{file, packed})
}

type packResult struct {
	File string `json:"file"`
	verify.Packed
}

func (r packResult) Text() string {
	return fmt.Sprintf("%s holds %s.\n", r.File, quantity.Plural(r.Receipts, "receipt"))
}

// receiptsNamed is the path of --receipts, if there is one.
func receiptsNamed(c *cli.Context) []string {
	if !c.IsSet("receipts") {
		return nil
	}
	return []string{c.String("receipts")}
}

// underBudget gives a run the budget of --memory, within which receipts are held against its states.
func underBudget(c *cli.Context, snap *checkpoint.Snapshot) *checkpoint.Snapshot {
	held := *snap
	held.Memory = cmp.Or(tuningOf(c).Memory, snap.Memory)
	return &held
}

func mentionIgnored(c *cli.Context, receipts *verify.Receipts) {
	if n := len(receipts.Ignored); n > 0 {
		say(c.App.ErrWriter, fmt.Sprintf("left out %s that cannot be read or are for other records, values, anchors or states, such as %s",
			quantity.Plural(n, "receipt"), receipts.Ignored[0]))
	}
}
