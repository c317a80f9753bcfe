# shellcheck shell=bash
# Bash completion for spirv-structurize.

_spirv_structurize() {
  local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} choices

  # Bash splits --emit=asm into three words.
  if [[ $word == = ]]; then
    word=
  elif [[ $flag == = ]]; then
    flag=${COMP_WORDS[COMP_CWORD - 2]}
  elif [[ $flag == --stats ]]; then
    # Its value has to be attached.
    flag=
  fi

  COMPREPLY=()
  case $flag in
  --emit) choices='spv asm mlir dot' ;;
  --form) choices='early-exit single-exit' ;;
  --loop-exits) choices='inside after' ;;
  --stats) choices='text json' ;;
  --validate) choices='auto whole' ;;
  --target-env)
    choices='spv1.0 spv1.1 spv1.2 spv1.3 spv1.4 spv1.5 spv1.6
      vulkan1.0 vulkan1.1 vulkan1.1spv1.4 vulkan1.2 vulkan1.3 vulkan1.4
      opencl1.2 opencl2.0 opencl2.1 opencl2.2 opengl4.5'
    ;;
  -j | --max-* | --function | --spirv-ext) return ;;
  --output-dir)
    compopt -o dirnames
    return
    ;;
  *)
    if [[ $flag == -o || $word != -* ]]; then
      compopt -o default
      return
    fi
    choices='-o --output-dir -j --emit
      --form --loop-exits --guess-lanes --max-depth --portable --force
      --repair-ssa --strict
      --spirv-ext --code-generator --verify --compare --check
      --normalize-loops --whilify --mem2reg --sccp --thread-jumps --reg2mem
      --target-env --validate --skip-validation --relax-block-layout
      --uniform-buffer-standard-layout --scalar-block-layout
      --workgroup-scalar-block-layout --skip-block-layout --relax-struct-store
      --relax-logical-pointer --before-hlsl-legalization --allow-localsizeid
      --allow-offset-texture-operand --allow-vulkan-32-bit-bitwise
      --max-struct-members --max-struct-depth --max-local-variables
      --max-global-variables --max-switch-branches --max-function-args
      --max-control-flow-nesting-depth --max-access-chain-indexes --max-id-bound
      --stats --function --time-report --print-all -h --help --version'
    ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -F _spirv_structurize spirv-structurize
