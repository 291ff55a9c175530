#!/usr/bin/env bash
# Discontinuity factors, kappa_fission, the adjoint and a fixed source in slant-reactor, by both methods.
# shellcheck source=tests/programs/reactor_common.sh
source "$(dirname "$0")/reactor_common.sh"

# material NAME FACTOR FACTOR ABSORPTION NU_FISSION LINE...: two groups with up-scatter, each divided by its factor.
material() {
  awk -v name="$1" -v f="$2" -v g="$3" -v absorption="$4" -v fission="$5" 'BEGIN {
    printf "[materials.%s]\ndiffusion = [%.12f, %.12f]\n", name, 1.5 / f, 0.4 / g
    printf "absorption = [%.12f, %.12f]\nnu_fission = [%.12f, %.12f]\n", 0.01 / f, absorption / g, fission / 20 / f, fission / g
    printf "scattering = [[0, %.12f], [%.12f, 0]]\n", 0.02 / f, 0.002 / g }'
  printf '%s\n' "${@:6}"
}
# two_groups LINE...
two_groups() { printf '%s\n' 'format = 1' 'groups = 2' 'chi = [0.9, 0.1]' "$@" >core.toml; }
# same_results DECK RANKS OPTION...: core.toml has the k-eff and the powers of that deck, and so has its adjoint that k-eff.
same_results() {
  succeeds "$reactor" -deck "$1" "${@:3}" -power_csv expected.csv
  has_k "$(value k_eff)" 2e-6 "${@:2}" -power_csv map.csv -adjoint
  near "$(value k_adjoint)" "$(value k_eff)" 2e-6
  near "$(paste <(tr , '\n' <map.csv) <(tr , '\n' <expected.csv) | awk '{ sum += ($1 - $2) ^ 2 } END { print sum }')" 0 1e-7
}

# With one factor f all round, f * flux is the continuous flux of a material whose data are divided by f.
geometry=('[geometry]' 'column_widths = [10, 30]' 'row_widths = [20, 15]' 'map = "a b\nb ."'
  "$(sides "$mirror" "$vacuum" "$mirror" "$zero")" "outside = $vacuum")
two_groups "${geometry[@]}" "$(material a 1.1 0.8 0.08 0.1)" "$(material b 1 1.25 0.09 0.13)"
mv core.toml divided.toml
two_groups "${geometry[@]}" "$(material a 1 1 0.08 0.1 'discontinuity_factors = [1.1, 0.8]')" \
  "$(material b 1 1 0.09 0.13 'discontinuity_factors = [1, 1.25]')"
same_results divided.toml 2 -nodal_order 5
same_results divided.toml 1 -cell_size 3

# Between mirrors only the face that two regions share counts, so this tells the sides apart.
for case in 'east west:[20, 30]:[5]:a b' 'south north:[5]:[20, 30]:a\nb' 'top bottom:[5]:[5]:'; do
  IFS=: read -r faces columns rows map <<<"$case"
  geometry=('[geometry]' "column_widths = $columns" "row_widths = $rows")
  if [[ $map ]]; then geometry+=("map = \"$map\""); else geometry+=("$(layer 20 a)" "$(layer 30 b)"); fi
  geometry+=("$(sides "$mirror" "$mirror" "$mirror" "$mirror")")
  [[ $map ]] || geometry+=("bottom = $mirror" "top = $mirror")
  two_groups "${geometry[@]}" "$(material a 1 1 0.08 0.1 "discontinuity_factors.${faces% *} = [1.1, 0.8]")" \
    "$(material b 1 1 0.09 0.13 "discontinuity_factors.${faces#* } = [1, 1.25]")"
  if [[ ! ${slab_k:-} ]]; then
    mv core.toml factors.toml
    two_groups "${geometry[@]}" "$(material a 1.1 0.8 0.08 0.1)" "$(material b 1 1.25 0.09 0.13)"
    succeeds "$reactor" -deck core.toml -nodal_order 8
    slab_k=$(value k_eff)
    mv factors.toml core.toml
  fi
  has_k "$slab_k" 5e-5 1
done

# An infinite medium of two materials that differ only in the energy of a fission. Its equations are
#   [0.03 -0.002; -0.02 0.082] flux = [0.9; 0.1] [0.005 0.1] flux / k,
# so the flux is as 0.074 : 0.021, and the adjoint as 0.00241 : 0.00301. The determinant is 0.00242.
row=('[geometry]' 'column_widths = [10, 30]' 'row_widths = [5]' 'map = "a b"' "$(sides "$mirror" "$mirror" "$mirror" "$mirror")")
two_groups "${row[@]}" "$(material a 1 1 0.08 0.1 'kappa_fission = [0, 74e-13]')" \
  "$(material b 1 1 0.08 0.1 'kappa_fission = [42e-13, 0]')"
for method in -cell_size -node_size; do
  has_k '0.00247 / 0.00242' 2e-6 1 $method 10 -adjoint -flux_csv flux.csv -output fields.vtr
  prints '^0.5714 1.1429$'
  prints '^assembly_peaking 1.1429$'
  [[ $(entry flux.csv 1 1-) == layer,row,column,flux_1,flux_2,adjoint_1,adjoint_2 ]] || fail "$(cat flux.csv)"
  near "$(entry flux.csv 3 4)" "$(calculate '8 / 7 / 42e-13')" 0.01%
  near "$(entry flux.csv 2 6)" "$(calculate '241 / 247')" 0.01%
  near "$(field fields.vtr adjoint_2 | tail -n 1)" "$(calculate '301 / 247')" 0.01%
done

# The same medium is too reactive for a source.
two_groups "${row[@]}" "$(material a 1 1 0.08 0.1 'source = [1, 0]')" "$(material b 1 1 0.08 0.1)"
stops_with 'only in a subcritical core, and k-eff is 1.02066' "$reactor" -deck core.toml

# A slab of half-width a = 40 with zero flux at its end, and a source of 3 throughout. With B^2 = nu_fission - 0.01, its
# flux is 3 (cos(B x) / cos(B a) - 1) / B^2. This one has a k-eff of 0.996.
one_group 'column_widths = [40]' 'row_widths = [2]' 'map = "f"' "$(sides "$mirror" "$zero" "$mirror" "$mirror")"
sed -i 's/^nu_fission.*/nu_fission = [0.0115]\nsource = [3]/' core.toml
B='sqrt(0.0015)'
mean="2000 * (sin(40 * $B) / cos(40 * $B) / (40 * $B) - 1)"
for method in '-cell_size 0.5' '-nodal_rtol 0.005'; do
  # shellcheck disable=SC2086 # an option and its value
  has_k '0.0115 / (0.01 + (pi / 80) ^ 2)' 1e-5 2 $method -flux_csv flux.csv
  near "$(entry flux.csv 2 4)" "$(calculate "$mean")" 0.2%
  near "$(value total_power)" "$(calculate "80 * 0.0115 * $mean")" 0.2%
done

# Without fuel, a source in the first 10 cm of a long slab gives a flux that then falls as exp(-x / 10).
one_group 'column_widths = [10, 20, 10, 200]' 'row_widths = [2]' 'map = "s f f f"' "$(sides "$mirror" "$zero" "$mirror" "$mirror")" \
  '[materials.s]' 'diffusion = [1]' 'absorption = [0.01]' 'source = [1]'
sed -i '/^nu_fission/d' core.toml
for method in '-cell_size 0.25' '-nodal_rtol 0.005'; do
  # shellcheck disable=SC2086 # an option and its value
  succeeds "$reactor" -deck core.toml $method -flux_csv flux.csv -output fields.vtr
  omits k_eff
  near "$(entry flux.csv 4 4)" "$(calculate '50 * (exp(1) - exp(-1)) * (exp(-3) - exp(-4))')" 0.1%
done
stops_with '-adjoint needs a core with fuel' "$reactor" -deck core.toml -adjoint

# Between thin cells with unlike factors, a residual of BiCGStab grows 1e5-fold before it falls. Stock's bcgsl gave this k-eff.
cat >core.toml <<END
format = 1
groups = 1
[geometry]
column_widths = [20, 0.01, 1, 0.01]
row_widths = [20, 0.01, 0.1, 20]
map = "b f f b\nb f f f\nb b f f\nf f f b"
$(sides "$mirror" "$zero" "$mirror" "$zero")
[materials.f]
diffusion = [1]
absorption = [0.01]
nu_fission = [0.02]
discontinuity_factors = { west = [0.9], east = [1.1], north = [0.9], south = [1.2] }
[materials.b]
diffusion = [1]
absorption = [0.01]
discontinuity_factors = { west = [1.1], east = [0.8], north = [1.1], south = [0.8] }
END
has_k 0.59671 2e-5 1 -nodal_max_refinements 1
