#!/usr/bin/env bash
# Train in several processes: tools/dist_train.sh CONFIG PROCESSES [train's flags].
# For several machines, set NNODES, NODE_RANK, MASTER_ADDR and PORT on each.
set -euo pipefail
config=${1:?usage: dist_train.sh CONFIG PROCESSES [FLAGS]}
processes=${2:?usage: dist_train.sh CONFIG PROCESSES [FLAGS]}
exec "${PYTHON:-python}" -m torch.distributed.run \
    --nnodes="${NNODES:-1}" --node-rank="${NODE_RANK:-0}" --nproc-per-node="$processes" \
    --master-addr="${MASTER_ADDR:-127.0.0.1}" --master-port="${PORT:-29500}" \
    -m mmship_tools.train "$config" --launcher pytorch "${@:3}"
