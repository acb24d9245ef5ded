name: stilltrue audit
description: Annotate the lines of AGENTS.md, CLAUDE.md, rules and skills that a change has made stale.
branding:
  icon: check-circle
  color: green

inputs:
  since:
    description: >-
      Report only what became stale after this commit, tag or branch. In a pull request it is the base branch by default.
      If empty, every stale line is reported.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || github.event.merge_group.base_sha }}
  paths:
    description: The files or folders to audit, one to a line. By default, all of the project's agent files.
    default: ""
  working-directory:
    description: The folder that the project was checked out into.
    default: .

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install stilltrue
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # -I keeps the audited project's own modules out of these imports.
        "$PYTHON" -I -m venv "$RUNNER_TEMP/stilltrue"
        bin="$RUNNER_TEMP/stilltrue/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/stilltrue/Scripts"
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "STILLTRUE_PROGRAM=$bin/stilltrue" >> "$GITHUB_ENV"

    - name: Fetch the history
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: |
        # Only history tells a file that was deleted from one that never existed.
        lacking=()
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then lacking+=(--unshallow); fi
        if [ "$(git config remote.origin.promisor)" = true ]; then lacking+=(--refetch --no-filter); fi
        if [ "${#lacking[@]}" -gt 0 ]; then
          git fetch --quiet "${lacking[@]}" --no-recurse-submodules origin "$(git rev-parse HEAD)" ||
            { echo "::error::The history could not be fetched. Give actions/checkout fetch-depth: 0."; exit 1; }
        fi

    - name: Audit
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SINCE: ${{ inputs.since }}
        PATHS: ${{ inputs.paths }}
      run: |
        # The checkout holds one branch, and the base may not be on it.
        if [ -n "$SINCE" ] && ! git rev-parse --quiet --verify --end-of-options "$SINCE^{commit}" > /dev/null; then
          git fetch --quiet --no-recurse-submodules -- origin "${SINCE#origin/}" && SINCE=$(git rev-parse FETCH_HEAD)
        fi
        arguments=(--format github)
        [ -z "$SINCE" ] || arguments+=("--since=$SINCE")
        arguments+=(--)
        while read -r path; do
          [ -z "$path" ] || arguments+=("$path")
        done <<< "$PATHS"
        "$STILLTRUE_PROGRAM" audit "${arguments[@]}"
