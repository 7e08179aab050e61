$1 -test.bench ${2:-.} -test.run xxx -test.count 40 -test.benchtime 3ms | awk '/ns\/op/{if(!($1 in m)||$3<m[$1])m[$1]=$3}END{for(k in m)print k,m[k]}'
