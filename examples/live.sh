#!/bin/sh
# Plays an agent: prints FILE, then new readings every second.
#
#   examples/live.sh examples/dashboard.jsonl | cargo run -- preview -
set -eu
cat "${1:?usage: live.sh FILE}"

update() {
  printf '{"version":"1.0","updateDataModel":{"surfaceId":"home","path":"%s","value":%s}}\n' "$1" "$2"
}

reading() {
  awk -v t="$1" 'BEGIN { printf "%d", 2400 + 900 * sin(t / 6) + 250 * sin(t * 1.7) }'
}

second=0
while sleep 1; do
  second=$((second + 1))
  pump=$((800 + second * 37 % 90))
  history=$(for t in $(seq $((second - 29)) $second); do printf ',%s' "$(reading "$t")"; done)
  update /solar "$(reading $second)"
  update /history "[${history#,}]"
  update /devices/0/watts $pump
  update /usage $((pump + 330))
done
