package campaign

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/forecast"
	"nimseq/engine/twice"
)

// player is a game of the campaign. While it waits, this is all that is held of it.
type player struct {
	Member
	Goal Goal
	form *form
	// shift is the number of heaps by which it lags its reduced form.
	shift uint64
	standing
	// failed says that it has been set aside by this command. An earlier one's reason may be gone.
	failed bool
	// thinned says that its run holds no more than it needs.
	thinned bool
	lookout *forecast.Lookout
}

// standing is what the schedule needs of a run's report.
type standing struct {
	heaps  uint64
	solved bool
	// rejected says that Config.Pick has turned it down.
	rejected bool
	// owes says that some of its heaps are to be computed again before its findings count.
	owes bool
	// weight is its claim on time, had the time of one core that it has had, and cost what a heap takes of that.
	weight    float64
	had, cost time.Duration
	// size is what its directory takes on the disk.
	size uint64
	// findings are its news, whether announced or not.
	findings []News
	// proof is a hunt's period, which is announced only after its replay.
	proof *Proof
}

// judgedHeaps is where a report starts to say enough for Config.Pick.
const judgedHeaps = 1 << 16

func (c *campaign) standingOf(r *engine.Report, goal Goal) standing {
	s := standing{heaps: r.Heaps, solved: r.Proved != nil, weight: weightOf(r), size: sizeOf(r.Dir), findings: findingsOf(r, goal)}
	s.owes = (c.Twice || len(r.Faults) > 0) && twice.Owes(r.Dir, c.Twice)
	for _, stretch := range r.Stretches {
		s.had += time.Duration(stretch.Seconds * float64(stretch.Threads) * float64(time.Second))
	}
	if n := len(r.Stretches); n > 0 && r.Rate > 0 {
		s.cost = costOf(r.Rate, r.Stretches[n-1].Threads)
	}
	if c.Hunt != nil {
		s.judge(r)
	}
	return s
}

// take brings a player up to date with its run's report.
func (c *campaign) take(p *player, r *engine.Report, s standing) {
	p.standing, p.Started, p.thinned = s, true, false
	p.rejected = c.Pick != nil && !s.solved && r.Heaps >= judgedHeaps && !c.Pick(r)
}

// form is the games with one reduced form. They are one game under a shift, so they take their turns as one:
// the leader computes, and its cousins copy the values.
type form struct {
	players []*player
	// leader is nil once all of them are set aside.
	leader *player
	// wanted says that the leader has further to go, and behind that a cousin may have values to copy.
	// With onlyOwing the leader is wanted only for what it owes.
	wanted, behind, onlyOwing bool
	// worked says that it has had a turn from this command.
	running, worked bool
	// wide says that its moves are so long that even its opening needs a share of the memory.
	wide bool
	// served is the time of one core that it has had from this command.
	served time.Duration
	// ways, unless 0, is the most shares into which the memory may be divided for it,
	// and room is the disk that it has been seen to need beyond its size.
	ways int
	room uint64
}

// gather groups the goals by reduced form, and returns the games that are new to the campaign.
func (c *campaign) gather(entries []entry) (added []string) {
	members, places := named(c.Dir, entries), map[string]int{}
	for i, m := range members {
		places[m.Game.String()] = i
	}
	for _, goal := range c.Goals {
		name := goal.Game.String()
		if _, listed := places[name]; !listed {
			places[name], members, added = len(members), append(members, memberOf(c.Dir, goal.Game)), append(added, name)
		}
	}
	addNews(members, entries)

	forms := map[string]*form{}
	for _, goal := range c.Goals {
		i, first := places[goal.Game.String()]
		if !first {
			continue
		}
		delete(places, goal.Game.String())
		reduced, shift := goal.Game.Reduced()
		f := forms[reduced.String()]
		if f == nil {
			rule, _ := goal.Game.Octal()
			f = &form{behind: true, wide: rule.Reach() > openingHeaps}
			forms[reduced.String()], c.forms = f, append(c.forms, f)
		}
		p := &player{Member: members[i], Goal: goal, form: f, shift: shift, standing: standing{weight: 1}}
		f.players, c.players = append(f.players, p), append(c.players, p)
	}
	for _, i := range places {
		c.bystanders = append(c.bystanders, &player{Member: members[i]})
	}
	return added
}

// readRuns reads the runs that have started. One that cannot be read is left to its turn, which mends it or says why not.
func (c *campaign) readRuns(ctx context.Context) error {
	var readers errgroup.Group
	readers.SetLimit(c.Resolve(0).Workers)
	picking := make(chan struct{}, 1)
	for _, p := range slices.Concat(c.players, c.bystanders) {
		if !p.Started || ctx.Err() != nil {
			continue
		}
		readers.Go(func() error {
			return budget.Guard(func() error {
				if p.form != nil {
					if r, err := engine.ReadReport(p.Dir); err == nil && len(r.Damage) == 0 && r.Game.String() == p.Game.String() {
						s := c.standingOf(r, p.Goal)
						picking <- struct{}{}
						defer func() { <-picking }()
						c.take(p, r, s)
						return nil
					}
				}
				p.size = sizeOf(p.Dir)
				return nil
			})
		})
	}
	return cmp.Or(readers.Wait(), ctx.Err())
}

// settle chooses the leader, and decides whether there is more to do.
func (f *form) settle(each time.Duration) {
	f.leader = nil
	for _, p := range f.players {
		if !p.failed && (f.leader == nil || p.leads(f.leader)) {
			f.leader = p
		}
	}
	if f.leader == nil {
		f.wanted, f.behind = false, false
		return
	}
	f.behind = f.behind && !f.leader.rejected && len(f.followers()) > 0
	l, goal := f.leader, f.goal()
	goesOn := !l.solved && !l.rejected && (goal == 0 || l.heaps < goal) && (each == 0 || f.had() < each)
	f.onlyOwing = !goesOn && l.owes && !f.worked
	f.wanted = goesOn || f.onlyOwing
}

// leads prefers the game that is furthest, and then the one with the least shift, whose heaps cover as many of any cousin's.
func (p *player) leads(other *player) bool {
	if p.solved != other.solved {
		return p.solved
	}
	further := cmp.Compare(p.heaps-min(p.shift, p.heaps), other.heaps-min(other.shift, other.heaps))
	return further > 0 || further == 0 && p.shift < other.shift
}

// goal is where the leader is to stop; 0 is no limit. It goes past its own goal only for a cousin that
// could not copy enough to take the lead.
func (f *form) goal() (heaps uint64) {
	if !f.leader.done() || f.behind {
		return f.leader.Goal.Heaps
	}
	for _, p := range f.players {
		if p.Goal.Heaps == 0 {
			return 0
		}
		if !p.failed {
			heaps = max(heaps, p.Goal.Heaps-min(p.shift, p.Goal.Heaps)+f.leader.shift, 1)
		}
	}
	return heaps
}

// followers are the leader's cousins that have further to go.
func (f *form) followers() []*player {
	return slices.DeleteFunc(slices.Clone(f.players), func(p *player) bool {
		return p == f.leader || p.failed || p.done()
	})
}

func (p *player) done() bool { return p.solved || p.Goal.Heaps > 0 && p.heaps >= p.Goal.Heaps }

func (f *form) had() (sum time.Duration) {
	for _, p := range f.players {
		sum += p.had
	}
	return sum
}

func (f *form) size() (sum uint64) {
	for _, p := range f.players {
		sum += p.size
	}
	return sum
}

// picked reports whether the form is open, and Config.Pick has not turned it down.
func (f *form) picked() bool { return f.leader == nil || !f.leader.solved && !f.leader.rejected }
