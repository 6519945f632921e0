# Reads the measured depths, then the model's: a time and six depths a line. Prints each gauge's
# root mean square and mean error in mm, at the model's times, and draws both in the file `plot`.

function left(gauge) { return 60 + (gauge - 1) % 2 * 480 }
function bottom(gauge) { return 230 + int((gauge - 1) / 2) * 230 }
function top_mm(gauge) { return gauge == 6 ? 400 : 160 }
function point(gauge, seconds, mm) {
    return sprintf("%.1f,%.1f ", left(gauge) + 14 * seconds, bottom(gauge) - 170 * mm / top_mm(gauge))
}
function line(points, colour, width) {
    printf "<polyline points='%s' fill='none' stroke='%s' stroke-width='%s'/>\n", \
        points, colour, width >plot
}
function label(x, y, anchor, colour, text) {
    printf "<text x='%d' y='%d' text-anchor='%s' fill='%s'>%s</text>\n", \
        x, y, anchor, colour, text >plot
}
function panel(gauge, rms,    i, mm) {
    for (i = 0; i <= 4; i++) {
        mm = top_mm(gauge) * i / 4
        line(point(gauge, 0, mm) point(gauge, 30, mm), "#dddddd", 1)
        label(left(gauge) - 6, bottom(gauge) - 42.5 * i + 4, "end", "black", mm)
    }
    for (i = 0; i <= 30; i += 10)
        label(left(gauge) + 14 * i, bottom(gauge) + 16, "middle", "black", i " s")
    line(curve[1, gauge], "#888888", 1)
    line(curve[0, gauge], "#0055cc", 1.5)
    label(left(gauge), bottom(gauge) - 178, "start", "black",
          sprintf("Gauge %d: depth in mm; root mean square error %.1f mm", gauge, rms))
}

{
    is_measured = NR == FNR
    tick = int(100 * $1 + 0.5)
    for (gauge = 1; gauge <= 6; gauge++) {
        mm = 1000 * $(gauge + 1)
        if (tick % 5 == 0)
            curve[is_measured, gauge] = curve[is_measured, gauge] point(gauge, $1, mm)
        if (is_measured) {
            measured[tick, gauge] = mm
        } else {
            sum[gauge] += mm - measured[tick, gauge]
            squares[gauge] += (mm - measured[tick, gauge]) ^ 2
        }
    }
}

END {
    print "<svg xmlns='http://www.w3.org/2000/svg' width='1000' height='720'" >plot
    print "font-family='sans-serif' font-size='13'><rect width='1000' height='720' fill='white'/>" >plot
    label(60, 22, "start", "#666666", "Grey: measured by Soares-Frazao and Zech (2007)")
    label(540, 22, "start", "#0055cc", "Blue: the model")
    for (gauge = 1; gauge <= 6; gauge++) {
        rms = sqrt(squares[gauge] / FNR)
        panel(gauge, rms)
        printf "%d %.1f %.1f\n", gauge, rms, sum[gauge] / FNR
    }
    print "</svg>" >plot
}
