package campaign

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/budget"
)

// The disk budget holds at every moment because each turn is granted its room beforehand, and a run keeps within
// its own budget. Most of what a run stores can be computed again, so when room is short the largest runs are thinned.

// diskBlock is what a file or a directory takes at least.
const diskBlock = 4096

// sizeOf is what a directory takes on the disk. What cannot be read counts as nothing.
func sizeOf(dir string) (size uint64) {
	_ = filepath.WalkDir(dir, func(_ string, f fs.DirEntry, err error) error {
		if err == nil {
			if info, err := f.Info(); err == nil {
				size += (uint64(info.Size()) + diskBlock - 1) / diskBlock * diskBlock
			}
		}
		return nil
	})
	return size
}

// journalRoom is set aside for the journals, beyond their size at the start, and newsRoom for each game's news.
const journalRoom, newsRoom = 2 * diskBlock, 256

// diskUsed is the size of the campaign, with all the room that its turns have been granted.
func (c *campaign) diskUsed() uint64 {
	used := c.journalSize + journalRoom + newsRoom*uint64(len(c.Goals))
	for _, f := range c.forms {
		if !f.running {
			used += f.size()
		}
	}
	for _, t := range c.turns {
		used += t.size + t.room
	}
	for _, p := range c.bystanders {
		used += p.size
	}
	return used
}

func (c *campaign) diskFree() uint64 { return c.Disk - min(c.diskUsed(), c.Disk) }

// defaultDisk is a run's default, on top of whatever runs the campaign started with.
func (c *campaign) defaultDisk(entries []entry) uint64 {
	disk := uint64(checkpoint.DefaultDisk)
	for _, e := range entries {
		disk += e.Found
	}
	if free, err := checkpoint.Dir(c.journal.home).Free(); err == nil {
		disk = min(disk, c.diskUsed()+max(free/10*9, checkpoint.MinDisk))
	}
	return disk
}

// fitDisk thins the campaign to a budget that has been lowered.
func (c *campaign) fitDisk(ctx context.Context) error {
	for c.diskUsed() > c.Disk {
		if !c.thinLargest(ctx, 0) {
			return cmp.Or(ctx.Err(), c.diskShortage(checkpoint.MinDisk))
		}
	}
	return nil
}

// leastRoom is what a form's turn cannot do without.
func (f *form) leastRoom() uint64 {
	return max(f.room, checkpoint.MinDisk*uint64(1+len(f.followers())))
}

// grantDisk gives a turn its room, or reports that there is too little.
func (c *campaign) grantDisk(ctx context.Context, t *turn) bool {
	f, least := t.form, t.form.leastRoom()
	if t.light && f.room == 0 {
		// A cousin's copy takes under two bytes a heap, and as much again in each of two saves.
		least += 6 * f.leader.heaps * uint64(len(f.followers()))
	}
	// A form may take room from those that have more than an even part, up to an even part of its own.
	even := c.Disk / uint64(len(c.forms))
	for due := min(even-min(even, f.size()), c.Disk/4/uint64(c.machine.Workers)); !t.light && c.diskFree() < due; {
		if !c.thinLargest(ctx, even) {
			break
		}
	}
	for c.diskFree() < least {
		if !c.thinLargest(ctx, 0) {
			return false
		}
	}
	free, idle := c.diskFree(), max(c.contenders()-c.load().heavy, 1)
	t.size, t.room = f.size(), least
	if t.offer = max(least, min(2*f.room, free), free/4*3/uint64(idle)); !t.light || f.room > 0 {
		t.room = t.offer
	}
	return true
}

// diskOf is the budget of one run in a turn. A light turn cannot fill what it is offered, and is not charged for it.
func (t *turn) diskOf(p *player) uint64 {
	room := t.offer / uint64(1+len(t.form.followers()))
	return max(p.size+room, checkpoint.MinDisk)
}

// diskShortage names a budget that has so many bytes free.
func (c *campaign) diskShortage(room uint64) error {
	return &budget.ShortError{Budget: budget.Disk, Have: c.Disk, Need: c.diskUsed() + room}
}

// thinLargest halves the largest run that is waiting, or thins it as far as it will go. It leaves every run
// `spared` bytes, and reports false if none is left to thin.
func (c *campaign) thinLargest(ctx context.Context, spared uint64) bool {
	var largest *player
	spared = max(spared, checkpoint.MinDisk)
	for _, p := range slices.Concat(c.players, c.bystanders) {
		if !p.thinned && p.size > spared && (p.form == nil || !p.form.running) && (largest == nil || p.size > largest.size) {
			largest = p
		}
	}
	if largest == nil || ctx.Err() != nil {
		return false
	}
	// A run that is past its limit computes nothing, but keeps to its new budget.
	share, _ := c.machine.share(c.machine.Workers)
	cfg := engine.Config{Dir: largest.Dir, Heaps: 1, DiskShare: max(largest.size/2, spared), Tuning: share.Request(), NoLock: c.NoLock}
	_, err := engine.Run(ctx, cfg)
	if short, ok := errors.AsType[*budget.ShortError](err); ok && short.Budget == budget.Disk && short.Need < largest.size {
		cfg.DiskShare = short.Need
		_, _ = engine.Run(ctx, cfg) // Its size says what was gained, and its turn what is wrong with it.
	}
	before := largest.size
	largest.size = sizeOf(largest.Dir)
	largest.thinned = err != nil || largest.size >= before
	return true
}
