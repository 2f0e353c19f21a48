#!/usr/bin/env bash
# Trains the shipped models (`make models`). Arguments: DATA OUT.
# DATA holds mnist/, train/ and train-lines/, the sets that docs/model-card.md credits.
# Fonts come from Debian and npm.
set -euo pipefail
data=$1 out=$2 inkwise=.venv/bin/inkwise
handwriting_fonts=$(<"$(dirname "$0")/handwriting-fonts.txt")
mkdir -p "$out"/stages/{fonts,type,script}

(
    cd "$out/stages"
    apt-get download fonts-{dejavu-core,liberation2,urw-base35,crosextra-caladea,crosextra-carlito} \
        fonts-{open-sans,comic-neue,humor-sans,dkg-handwriting,breip,bwht,firacode,inconsolata,hack} \
        fonts-{ocr-b,dancingscript,kaushanscript,sil-andika,oldstandard,linuxlibertine,rufscript}
    for package in *.deb; do dpkg -x "$package" unpacked; done
    # Without those whose digits are symbols, keycaps or outlines.
    find unpacked -type f -name '*.[ot]tf' | grep -vE 'D050000L|StandardSym|LinBiolinum_K|OCRB[EFLSX]' |
        xargs cp -t fonts
    cp fonts/* type
    mv type/{BecauseWe,[Bb]reip,dkg,Humor,Dancing,Kaushan,Rufscript}* script
    rm type/{Comic,Z003}* # These are neither plainly print nor plainly handwriting.
    for name in $handwriting_fonts; do # of Google Fonts; those that are too ornate are left out
        tar -xOf "$(npm pack --silent "@fontsource/$name")" \
            "package/files/$name-latin-400-normal.woff" >"script/$name.woff"
    done
)

mnist=(--data "$data/mnist")
digits=("${mnist[@]}" --set "data.fonts=$out/stages/fonts")
# A set that is named twice weighs twice.
for set in "$data"/train/* "$data"/train/{pendigits,unipen-digits,scans}.*; do digits+=(--data "$set"); done

train() { # RECIPE NAME OPTIONS..., where KEY=VALUE stands for --set KEY=VALUE
    local recipe=$1 file=$out/$2.safetensors options=()
    shift 2
    for word; do
        [[ $word == *=* && $word != data.*fonts=* ]] && options+=(--set)
        options+=("$word")
    done
    [[ -e $file ]] || "$inkwise" train "$recipe" --out "$file" --resume "${options[@]}"
}

strokes=("${mnist[@]}" --set "data.fonts=$out/stages/fonts")
for set in "$data"/train/{pendigits,unipen-digits,unipen-letters,doodles}.*; do strokes+=(--data "$set"); done
train segmenter stages/segmenter1 "${strokes[@]}"
train segmenter segmenter --from "$out/stages/segmenter1.safetensors" "${strokes[@]}" \
    data.seed=1 data.scenes=80000 schedule.epochs=2.5 optimiser.learning_rate=0.002

train cnn cnn "${digits[@]}" data.synthetic_share=0.25 schedule.epochs=16
train mlp mlp "${digits[@]}"
train rnn rnn "${digits[@]}"
train lenet5 lenet5 "${mnist[@]}"

hands=("${mnist[@]}" --set "data.fonts=$out/stages/type" --set "data.handwriting_fonts=$out/stages/script")
for set in "$data"/train/{pendigits,unipen-*,scans,symbols,optdigits,doodles}.* "$data"/train-lines/*; do
    hands+=(--data "$set")
done
train detector stages/detector1 "${hands[@]}" data.scenes=12000 schedule.epochs=4
train detector stages/detector2 --from "$out/stages/detector1.safetensors" "${hands[@]}" \
    seed=2 data.seed=2 data.scenes=26000 schedule.epochs=5 optimiser.learning_rate=0.004
train detector detector --from "$out/stages/detector2.safetensors" "${hands[@]}" \
    seed=3 data.seed=3 data.scenes=22000 schedule.epochs=4.5 optimiser.learning_rate=0.003

# The reader starts from an earlier one, which had four hours of composed lines.
git show 730857c:model/pretrained/number.safetensors >"$out/stages/reader0.safetensors"
lines=("${hands[@]}" --data "$data/train-lines/logbook.zip" schedule.warm_up=0.01)
# The threshold was chosen on dev/. About 4% of the logbook's labels are doubtful.
lines+=(ok_confidence=0.87 ok_error=0.04)
train number stages/reader1 --from "$out/stages/reader0.safetensors" "${lines[@]}" \
    data.lines=130000 schedule.epochs=3 optimiser.learning_rate=0.002
train number stages/reader2 --from "$out/stages/reader1.safetensors" "${lines[@]}" \
    seed=2 data.seed=2 data.lines=300000 schedule.epochs=3 optimiser.learning_rate=0.002
train number stages/reader3 --from "$out/stages/reader2.safetensors" "${lines[@]}" \
    seed=3 data.seed=3 data.lines=150000 schedule.epochs=3.2 optimiser.learning_rate=0.0013
train number stages/reader4 --from "$out/stages/reader3.safetensors" "${lines[@]}" \
    seed=4 data.seed=4 data.lines=220000 schedule.epochs=4 optimiser.learning_rate=0.003
train number number --from "$out/stages/reader4.safetensors" "${lines[@]}" \
    seed=5 data.seed=5 data.lines=340000 schedule.epochs=6 optimiser.learning_rate=0.0022

train resnet stages/resnet "${digits[@]}"
"$inkwise" ensemble "$out"/{cnn,stages/resnet,rnn}.safetensors "${digits[@]}" \
    --out "$out/ensemble.safetensors" --overwrite
