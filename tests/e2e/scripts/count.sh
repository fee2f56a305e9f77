#!/bin/sh
# count.sh MODEL EPOCHS: each epoch adds a long line to the model, whose score is its lines.
touch "$1"
epoch=$(wc -l < "$1")
while [ "$epoch" -lt "$2" ]; do
    sleep 0.7
    line=$(head -c 30000 /dev/urandom | base64 -w 0)
    cp "$1" /tmp/next && echo "$line" >> /tmp/next && mv /tmp/next "$1"
    epoch=$((epoch + 1))
    echo "Epoch $epoch: score=$(wc -l < "$1")"
done
