#!/bin/sh
# Install the harness versions that the tests marked `harness` drive. Needs npm.
set -eu
prefix=${HARNESS_PREFIX:-$HOME/.cache/harnesses}
npm install --prefix "$prefix/claude" @anthropic-ai/claude-code@2.1.358
npm install --prefix "$prefix/codex" @openai/codex@0.177.3
npm install --prefix "$prefix/gemini" @google/gemini-cli@0.72.0
