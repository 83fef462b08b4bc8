package trace

import (
	"cmp"
	"container/heap"
	"time"
)

// Trace lists a run's tasks in the order of their ends. Task i has the ID i+1.
type Trace []Task

// Work is the processor time of all the tasks, and of the serial ones.
func (t Trace) Work() (all, serial time.Duration) {
	for _, task := range t {
		all += task.Time
		if task.Serial {
			serial += task.Time
		}
	}
	return all, serial
}

// Replay is the time that the tasks would take on so many ideal cores, which share no cache and wake at once.
// A free core takes a serial task if one is ready, and otherwise the one that came first in the real run.
func (t Trace) Replay(cores int) time.Duration {
	waits, followers := make([]int, len(t)), make([][]int, len(t))
	var ready, running queue
	release := func(i int) {
		rank := time.Duration(1)
		if t[i].Serial {
			rank = 0
		}
		heap.Push(&ready, entry{rank, i})
	}
	for i, task := range t {
		waits[i] = len(task.After)
		for _, id := range task.After {
			followers[id-1] = append(followers[id-1], i)
		}
		if waits[i] == 0 {
			release(i)
		}
	}
	var now time.Duration
	for len(ready)+len(running) > 0 {
		for len(ready) > 0 && len(running) < cores {
			i := ready.take().task
			heap.Push(&running, entry{now + t[i].Time, i})
		}
		ended := running.take()
		now = ended.key
		for _, i := range followers[ended.task] {
			waits[i]--
			if waits[i] == 0 {
				release(i)
			}
		}
	}
	return now
}

// entry is a task in a queue, which gives the least key first, and among equals the first task.
type entry struct {
	key  time.Duration
	task int
}

type queue []entry

func (q *queue) take() entry {
	first := (*q)[0]
	heap.Pop(q)
	return first
}

func (q *queue) Len() int      { return len(*q) }
func (q *queue) Swap(i, j int) { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *queue) Less(i, j int) bool {
	a, b := (*q)[i], (*q)[j]
	return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.task, b.task)) < 0
}

// Push and Pop have the signatures that container/heap asks for.
func (q *queue) Push(e any) { *q = append(*q, e.(entry)) }
func (q *queue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}
