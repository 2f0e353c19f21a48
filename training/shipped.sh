#!/usr/bin/env bash
# Trains the shipped models (`make models`). Arguments: DATA OUT [MODEL...], by default all models.
# DATA holds mnist/, train/ and train-lines/, the sets that docs/model-card.md credits.
# A model that is in OUT already is kept, and a stopped run goes on where it was.
set -euo pipefail
data=$1 out=$2 inkwise=.venv/bin/inkwise fonts=$2/fonts
shift 2
(($#)) || set -- segmenter lenet5 cnn mlp rnn ensemble detector number
mkdir -p "$out/stages"
[[ -e $fonts ]] || "$(dirname "$0")/fonts.sh" "$fonts"

sets() { printf -- '--data\n%s\n' "$data/mnist" "$@"; }
# A set that is named twice weighs twice.
mapfile -t digits < <(sets "$data"/{mnist,train/*} "$data"/train/{pendigits,unipen-digits,scans,doodles}.*)
mapfile -t strokes < <(sets "$data"/train/{pendigits,unipen-*,doodles}.*)
mapfile -t hands < <(sets "$data"/train/{pendigits,unipen-*,scans,symbols,optdigits,doodles}.* "$data"/train-lines/*)
digits+=(--set "data.fonts=$fonts/all")
strokes+=(--set "data.fonts=$fonts/all")
hands+=(--set "data.fonts=$fonts/type" --set "data.handwriting_fonts=$fonts/script")

train() { # RECIPE NAME OPTIONS...
    local recipe=$1 file=$out/$2.safetensors
    shift 2
    [[ -e $file ]] || "$inkwise" train "$recipe" --out "$file" --resume "$@"
}

segmenter() { train segmenter segmenter "${strokes[@]}"; }
lenet5() { train lenet5 lenet5 --data "$data/mnist"; }

combine() { # NAME MEMBER...
    local file=$out/$1.safetensors members=("${@:2}")
    members=("${members[@]/#/$out/}")
    [[ -e $file ]] || "$inkwise" ensemble "${members[@]/%/.safetensors}" "${digits[@]}" --out "$file"
}

cnn() {
    train resnet stages/resnet "${digits[@]}"
    train rnn stages/rnn "${digits[@]}"
    combine stages/teacher stages/resnet stages/rnn
    train cnn cnn "${digits[@]}" --set "distil.teacher=$out/stages/teacher.safetensors" \
        --set distil.share=0.5
}

student() { # NAME
    cnn
    train "$1" "$1" "${digits[@]}" --set "distil.teacher=$out/cnn.safetensors"
}

mlp() { student mlp; }
rnn() { student rnn; }

ensemble() {
    cnn
    combine ensemble cnn stages/resnet stages/rnn
}

# These two take many hours, so they are trained in rounds, each from the shipped weights and on newly
# composed data. ROUND is its seed.
seed=(--set "seed=${ROUND:-6}" --set "data.seed=${ROUND:-6}")
detector() { train detector detector --from detector "${hands[@]}" "${seed[@]}"; }
number() { # About 4% of the logbook's labels are doubtful.
    train number number --from number "${hands[@]}" "${seed[@]}" --data "$data/train-lines/logbook.zip" \
        --set data.lines=340000 --set optimiser.learning_rate=0.0022 --set schedule.warm_up=0.01 \
        --set ok_error=0.04
}

for model; do "$model"; done
