package cli

import (
	"os"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// startProgress shows a bar on standard error, if that is a terminal and the
// work lasts. Update takes a total of 0 if it is unknown, and stop removes the bar.
func startProgress(label string) (update func(done, total int), stop func()) {
	lasting := make(chan any)
	timer := time.AfterFunc(300*time.Millisecond, func() { close(lasting) })
	bars := mpb.New(mpb.WithOutput(os.Stderr), mpb.WithRenderDelay(lasting), mpb.WithWidth(40))
	bar := bars.AddBar(0, mpb.PrependDecorators(decor.Name(label)), mpb.AppendDecorators(decor.Elapsed(decor.ET_STYLE_GO)))
	update = func(done, total int) {
		bar.SetTotal(int64(total), false)
		bar.SetCurrent(int64(done))
	}
	return update, func() {
		timer.Stop()
		bar.Abort(true)
		bars.Wait()
	}
}
