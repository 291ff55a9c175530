# shellcheck shell=bash disable=SC2154 # run.sh sets the variables
# Lists of problems, separated by commas. A SIZE is full, for a GPU, or small.

# applications SIZE NAME...: those that could be generated, each after a comma.
applications() {
  local folder=$build/problems/$1 name
  if [[ ! -e $work/.tried-$1 ]]; then
    "$python" "$root/bench/applications.py" "$build" "$1" >&2 || echo "skipped: the applications that $folder lacks" >&2
    touch "$work/.tried-$1"
  fi
  for name in "${@:2}"; do [[ ! -e $folder/$name ]] || printf ,%s "$folder/$name"; done
}

# These take the same arguments, and add the user's files.
definite_files() { echo "$(applications "$@")${SLANT_SPD_FILES:+,$SLANT_SPD_FILES}"; }
unsymmetric_files() { echo "$(applications "$@")${SLANT_UNSYMMETRIC_FILES:+,$SLANT_UNSYMMETRIC_FILES}"; }

# ten_problems definite|unsymmetric SIZE: those of that kind.
ten_problems() {
  local -A models=([definite full]='laplace3d:128,aniso2d:1024' [unsymmetric full]='convdiff3d:128,box3d:96,block3d:64'
    [definite small]='laplace3d:58,aniso2d:448' [unsymmetric small]='convdiff3d:58,box3d:58,block3d:34')
  case $1 in
  definite) echo "${models[$*]}$(definite_files "$2" checker tets neumann elasticity)" ;;
  unsymmetric) echo "${models[$*]}$(unsymmetric_files "$2" cavity)" ;;
  esac
}
