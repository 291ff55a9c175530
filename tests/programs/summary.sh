#!/usr/bin/env bash
# The benchmarks' summary takes each side's quickest solve that converged, and averages ratios only where both sides have one.
comparison=$(realpath "$(dirname "$0")/../../bench/comparison.py")
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
python3 -c 'import tomllib' || skip "it needs Python 3.11"

cat >cases.md <<'END'
| problem | case | setup, ms | solve, ms | iterations | residual |
|---|---|--:|--:|--:|--:|
| a | cold | 900.0 | 600.0 | 7 | 1.0e-09 |

| problem | case | setup, ms | solve, ms | iterations | residual |
|---|---|--:|--:|--:|--:|
| a | slant | 4.0 | 6.0 | 7 | 1.0e-09 |
| a | hypre_slow | 1.0 | 89.0 | 9 | 1.0e-09 |
| a | hypre_quick | 15.0 | 5.0 | 9 | 1.0e-09 |
| a | hypre_stopped | 1.0 | 1.0 | 9 | 2.0e-08, not converged |
| a | stock_mistaken | 1.0 | 1.0 | 9 | 1.0e-03 |
| a | stock_refused | 1.0 | nan | 0 | nan, failed: out of memory |
| b | slant | 2.0 | 3.0 | 8 | 1.0e-09 |
| b | hypre_quick | 50.0 | 50.0 | 9 | 1.0e-09 |
| b | stock_cg | 0.0 | 40.0 | 9 | 1.0e-09 |
| c | slant | 1.0 | 1.0 | 9 | 1.0e+00, not converged |
| c | stock_cg | 1.0 | 2.0 | 9 | 1.0e-09 |
END
cat >recorded.toml <<'END'
hardware = "that GPU"
versions = "those versions"
method = "That method."
settings = { hypre = "these", AmgX = "those" }
milliseconds = { a = { hypre = 30, AmgX = inf }, c = { hypre = 1, AmgX = 2 } }
END

succeeds python3 "$comparison" cases.md recorded.toml
for row in \
  '| Problem | Iterations | Slant | Cold | hypre | stock | Times faster | hypre † | AmgX † | Times faster † |' \
  '| a | 7 | 10.0 | 1,500.0 | 20 | fails | 2.00 | 30 | fails | 3.00 |' \
  '| b | 8 | 5.0 |  | 100 | 40 | 8.00 |  |  |  |' \
  '| c |  | fails |  |  | 3 |  | 1 | 2 |  |'; do
  grep -Fxq -- "$row" out || fail "no row is '$row'"
done
prints 'this run, Slant is 4.00 times .* 2.00 at least, on the 2 of 3 problems'
prints 'that run, Slant is 3.00 times .* on the 1 of 3 problems'
prints 'The best of hypre: a hypre_quick, b hypre_quick'
prints '† From another run, on that GPU with those versions'
