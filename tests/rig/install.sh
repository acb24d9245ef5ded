#!/bin/sh
# Install the harness versions that the tests marked `harness` drive. Needs npm, and Node 22 or micromamba.
set -eu
export npm_config_audit=false npm_config_fund=false
prefix=${HARNESS_PREFIX:-$HOME/.cache/harnesses}
npm install --prefix "$prefix/claude" @anthropic-ai/claude-code@2.1.358
npm install --prefix "$prefix/codex" @openai/codex@0.177.3
npm install --prefix "$prefix/gemini" @google/gemini-cli@0.72.0
npm install --prefix "$prefix/copilot" @github/copilot@1.0.102
npm install --prefix "$prefix/opencode" opencode-ai@1.19.5
# pi needs Node 22.
PATH=$prefix/node22/bin:$PATH
node -e 'process.exit(+(parseInt(process.versions.node) < 22))' ||
  micromamba create -qy -p "$prefix/node22" -c conda-forge nodejs=22
npm install --prefix "$prefix/pi" @earendil-works/pi-coding-agent@1.11.0
