#!/usr/bin/env bash
# `make demo`: builds, then clusters and searches Fashion-MNIST, or generated rows without it.
source "$(dirname "$0")/common.sh"

fashion=${YOKE_FASHION_MNIST:-/usr/share/datasets/fashion-mnist}
out=$(realpath -m --relative-base=. "$YOKE_BUILD/demo")
yoke=$(dirname "$out")/yoke

# Shows a command as it can be typed, and runs it.
show() {
    printf '\n# %s\n$ %s\n' "$1" "$(printf '%q ' "${@:2}")"
    "${@:2}"
}

# generate ROWS SEED DATA LABELS: noisy rows around ten fixed centres, and the centre of each.
generate() {
    awk -v rows="$1" -v seed="$2" -v data="$3" -v labels="$4" 'BEGIN {
        srand(1)
        for (i = 0; i < 10 * 32; i++)
            centers[i] = int(rand() * 100)
        srand(seed)
        for (row = 0; row < rows; row++) {
            class = int(rand() * 10)
            print class > labels
            for (i = 0; i < 32; i++)
                printf "%d%s", centers[class * 32 + i] + rand() * 156, (i < 31 ? "," : "\n") > data
        }
    }'
}

install_packages "${build_packages[@]}" || true
[[ -d $fashion ]] || install_packages dataset-fashion-mnist || true
scripts/build.sh
mkdir -p "$out"

train=$fashion/train-images-idx3-ubyte.gz train_labels=$fashion/train-labels-idx1-ubyte.gz
test=$fashion/t10k-images-idx3-ubyte.gz test_labels=$fashion/t10k-labels-idx1-ubyte.gz
if [[ ! -f $train ]] || ! "$yoke" inspect "$test_labels" >/dev/null; then
    say "Fashion-MNIST cannot be read here, so the demo uses generated rows"
    train=$out/train.csv train_labels=$out/train-labels.csv
    test=$out/test.csv test_labels=$out/test-labels.csv
    generate 60000 2 "$train" "$train_labels"
    generate 10000 3 "$test" "$test_labels"
fi

show "What is in the file" "$yoke" inspect "$train"
show "Cluster its 60,000 rows" \
    "$yoke" kmeans "$train" -k 10 -o "$out/labels.npy" --centers "$out/centers.npy"
show "Find the 10 nearest rows for each of 10,000 others" \
    "$yoke" knn search "$train" --queries "$test" -k 10 -o "$out/neighbors.csv"
show "The first of them" head -n 4 "$out/neighbors.csv"
show "Give each the class of its nearest row, and count how many are right" \
    "$yoke" knn classify "$train" --target-file "$train_labels" --queries "$test" \
    --query-target-file "$test_labels" -k 1 -o "$out/predictions.csv"
printf '\nThe results are in %s. Next: %s --help\n' "$out" "$yoke"
