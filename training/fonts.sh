#!/usr/bin/env bash
# Fetches the shipped models' fonts from Debian and npm into the folder given: type/ holds print,
# script/ imitates handwriting, and all/ has Debian's of both kinds.
set -euo pipefail
fonts=$(realpath -m "$1") handwriting=$(<"$(dirname "$0")/handwriting-fonts.txt")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
mkdir -p fonts/{all,type,script}

apt-get download fonts-{dejavu-core,liberation2,urw-base35,crosextra-caladea,crosextra-carlito} \
    fonts-{open-sans,comic-neue,humor-sans,dkg-handwriting,breip,bwht,firacode,inconsolata,hack} \
    fonts-{ocr-b,dancingscript,kaushanscript,sil-andika,oldstandard,linuxlibertine,rufscript}
for package in *.deb; do dpkg -x "$package" unpacked; done
# The fonts whose digits are symbols, keycaps or outlines are left out.
find unpacked -type f -name '*.[ot]tf' | grep -vE 'D050000L|StandardSym|LinBiolinum_K|OCRB[EFLSX]' |
    xargs cp -t fonts/all
cp fonts/all/* fonts/type
mv fonts/type/{BecauseWe,[Bb]reip,dkg,Humor,Dancing,Kaushan,Rufscript}* fonts/script
rm fonts/type/{Comic,Z003}* # These are neither plainly print nor plainly handwriting.
rm fonts/type/LinLibertine_I.otf # It has no punctuation.
# These are Google Fonts, without the too ornate.
npm pack --silent $(printf '@fontsource/%s\n' $handwriting) >/dev/null
for name in $handwriting; do
    tar -xOf fontsource-"$name"-[0-9]*.tgz "package/files/$name-latin-400-normal.woff2" \
        >"fonts/script/$name.woff2"
done
mv fonts "$fonts"
