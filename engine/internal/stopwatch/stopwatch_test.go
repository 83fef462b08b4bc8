package stopwatch

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestTimeAwayIsLeftOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := Start()
		time.Sleep(3*time.Second + beat/2)
		synctest.Wait()
		w.timer.Stop() // No timer fires in a process that is stopped.
		time.Sleep(20 * time.Second)
		w.timer.Reset(0)
		time.Sleep(2 * time.Second)
		w.Stop()
		time.Sleep(time.Second)
		if got := w.Elapsed(); got != 5*time.Second+beat {
			t.Errorf("5 seconds of work took %v", got)
		}
	})
}

func TestALoneWorkerIsNotChargedForWaiting(t *testing.T) {
	if !haveThreadClock {
		t.Skip("this system has no clock for a thread")
	}
	synctest.Test(t, func(t *testing.T) {
		lone, pair := StartTask(1), StartTask(2)
		defer lone.Stop()
		defer pair.Stop()
		time.Sleep(time.Minute)
		if got := lone.Elapsed(); got >= time.Minute {
			t.Errorf("one worker is charged %v for a minute off the processor", got)
		}
		if got := pair.Elapsed(); got != time.Minute {
			t.Errorf("two workers are charged %v for a minute", got)
		}
	})
}
