package table
import ("testing";"os";"bytes";"io")
func load(b *testing.B) (*Reader,*Batch,[]byte){
 f,_:=os.Open("/tmp/scratch-files/in.csv"); t:=make([]byte,1<<20); io.ReadFull(f,t); t=t[:bytes.LastIndexByte(t,'\n')]
 r,err:=NewReader(bytes.NewReader(t),"x",Options{Columns:[]Column{{Name:"V"}}}); if err!=nil{b.Fatal(err)}
 x,_:=r.Next(); b.ResetTimer(); return r,x,t}
func BenchmarkZCut(b *testing.B){ _,x,_:=load(b); for i:=0;i<b.N;i+=128{ p:=x.run(i&32767,i&32767+128);p.cut() }}
func BenchmarkZDecode(b *testing.B){ r,x,_:=load(b); s:=r.source.(*textSource); for i:=0;i<b.N;i+=2048{ s.decodeRows(x,i&32767,i&32767+2048,nil) }}
func BenchmarkZJudge(b *testing.B){ _,x,_:=load(b); e:=typedEncoder{checkCell:checkUTF8,natures:make([]nature,4),block:block{width:4}}; x=x.Slice(0,16384); e.judge(x,x.Columns); b.ResetTimer(); for i:=0;i<b.N;i+=16384{ e.judge(x,x.Columns) }}
func BenchmarkZScan(b *testing.B){ _,x,_:=load(b); var u,v [128]float64; for i:=0;i<b.N;i+=128{ p:=x.run(i&32767,i&32767+128);var c plainColumn;p.column(&c,3);c.scan(u[:],v[:],'.') }}
