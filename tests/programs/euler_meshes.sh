# shellcheck shell=bash
# Meshes for the tests of slant-euler, in SU2's format.

# airfoil AROUND FIRST GROWTH CHORDS TRIANGLES: the built-in airfoil in rings out to that many chords. The first ring's
# thickness is FIRST times the spacing on the wall, and each is GROWTH times the last, up to a limit.
airfoil() {
  awk -v n="$1" -v first="$2" -v growth="$3" -v chords="$4" -v triangles="$5" '
    function at(ring, k) { return ring * n + k % n }
    function map(x, y,    size, angle, re, im) { # of Karman and Trefftz
      size = (((x - 1) ^ 2 + y * y) / ((x + 1) ^ 2 + y * y)) ^ (power / 2)
      angle = power * atan2(2 * y, x * x + y * y - 1)
      re = size * cos(angle); im = size * sin(angle)
      X = power * (1 - size * size) / ((1 - re) ^ 2 + im * im); Y = power * 2 * im / ((1 - re) ^ 2 + im * im)
    }
    BEGIN {
      OFMT = "%.15g"; power = 2 - 14 / 180; turn = 2 * atan2(0, -1) / n
      map(-1.12, 0); nose = X; chord = power - nose
      radius[0] = 1.06
      for (step = first * turn; radius[rings + 0] < chords * chord; step = step * growth < 0.5 ? step * growth : 0.5) {
        radius[rings + 1] = radius[rings + 0] * exp(step); ++rings
      }
      print "NDIME= 2\nNPOIN=", n * (rings + 1)
      for (j = 0; j <= rings; ++j) for (k = 0; k < n; ++k) {
        map(radius[j] * cos(k * turn) - 0.06, radius[j] * sin(k * turn)); print (X - nose) / chord, Y / chord
      }
      print "NELEM=", n * rings * (1 + triangles)
      for (j = 0; j < rings; ++j) for (k = 0; k < n; ++k) {
        a = at(j, k); b = at(j + 1, k); c = at(j + 1, k + 1); d = at(j, k + 1)
        if (!triangles) print 9, a, b, c, d
        else if (k < n / 2) print 5, a, b, c "\n" 5, a, c, d
        else print 5, a, b, d "\n" 5, b, c, d
      }
      print "NMARK= 3\nMARKER_TAG= airfoil\nMARKER_ELEMS=", n
      for (k = 0; k < n; ++k) print 3, k, at(0, k + 1)
      for (half = 0; half < 2; ++half) { # the boundary within 45 degrees of the x axis, and the rest
        print "MARKER_TAG=", (half ? "sides" : "farfield") "\nMARKER_ELEMS=", n / 2
        for (k = 0; k < n; ++k) if (int(4 * k / n + 0.5) % 2 == half) print 3, at(rings, k), at(rings, k + 1)
      }
    }'
}

# duct COLUMNS ROWS FLOOR: the unit square above a floor that is a formula in x. Its markers are inlet, outlet, wall and top.
duct() {
  awk -v n="$1" -v m="$2" 'function at(i, j) { return j * (n + 1) + i }
    function marker(name, count, start, stride,    k) {
      print "MARKER_TAG=", name "\nMARKER_ELEMS=", count
      for (k = 0; k < count; ++k) print 3, start + k * stride, start + (k + 1) * stride
    }
    BEGIN {
      print "NDIME= 2\nNPOIN=", (n + 1) * (m + 1)
      for (j = 0; j <= m; ++j) for (i = 0; i <= n; ++i) { x = i / n; floor = '"$3"'; print x, floor + (1 - floor) * j / m }
      print "NELEM=", n * m
      for (j = 0; j < m; ++j) for (i = 0; i < n; ++i) print 9, at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)
      print "NMARK= 4"
      marker("inlet", m, 0, n + 1); marker("outlet", m, n, n + 1); marker("wall", n, 0, 1); marker("top", n, at(0, m), 1)
    }'
}
