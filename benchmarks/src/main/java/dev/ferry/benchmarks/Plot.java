package dev.ferry.benchmarks;

import static dev.ferry.benchmarks.Report.format;

import com.google.common.xml.XmlEscapers;
import dev.ferry.benchmarks.Bandwidth.Route;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Draws rates against size as SVG. Both axes are logarithmic. */
final class Plot {
  private static final int LEFT = 64;
  private static final int RIGHT = 776;
  private static final int TOP = 92;
  private static final int BOTTOM = 400;

  /** One for each kind of memory, told apart with any colour vision. Downloads are dashed. */
  private static final String[] STYLES = {
    "stroke='#0072b2'",
    "stroke='#0072b2' stroke-dasharray='6 4'",
    "stroke='#d55e00'",
    "stroke='#d55e00' stroke-dasharray='6 4'",
    "stroke='#009e73'"
  };

  private final StringBuilder svg = new StringBuilder();
  private final List<Bandwidth> points;
  private final int lowest;
  private final int highest;

  private Plot(List<Bandwidth> points) {
    this.points = points;
    var powers =
        points.stream()
            .flatMap(point -> point.gigabytesASecond().values().stream())
            .mapToDouble(Math::log10)
            .summaryStatistics();
    lowest = (int) Math.floor(powers.getMin());
    highest = (int) Math.floor(powers.getMax()) + 1;
  }

  /** Returns the picture of {@code points}, whose sizes grow by a constant factor. */
  static String svg(String title, String subtitle, List<Bandwidth> points) {
    return new Plot(points).draw(title, subtitle);
  }

  private String draw(String title, String subtitle) {
    svg.append("<svg xmlns='http://www.w3.org/2000/svg' width='820' height='452'")
        .append(" viewBox='0 0 820 452' font-family='sans-serif' font-size='12' fill='#222'>\n")
        .append("<rect width='820' height='452' fill='#fff'/>\n");
    text(LEFT, 24, "font-size='15' font-weight='bold'", title);
    text(LEFT, 43, "fill='#555'", subtitle);
    text(LEFT - 8, TOP - 18, "text-anchor='end'", "GB/s");
    text((LEFT + RIGHT) / 2.0, BOTTOM + 40, "text-anchor='middle'", "size of one copy");
    drawGrid();
    for (Route route : Route.values()) {
      drawRoute(route);
    }
    return svg.append("</svg>\n").toString();
  }

  private void drawGrid() {
    for (int power = lowest; power <= highest; power++) {
      for (int digit : power < highest ? List.of(1, 2, 5) : List.of(1)) {
        BigDecimal rate = BigDecimal.valueOf(digit).scaleByPowerOfTen(power);
        double y = y(rate.doubleValue());
        String colour = digit == 1 ? "#ccc" : "#eee";
        svg.append(format("<path d='M%d %.1fH%d' stroke='%s'/>\n", LEFT, y, RIGHT, colour));
        text(LEFT - 8, y + 4, "text-anchor='end'", rate.toPlainString());
      }
    }
    for (int i = 0; i < points.size(); i++) {
      text(x(i), BOTTOM + 20, "text-anchor='middle'", points.get(i).size());
    }
  }

  @SuppressWarnings("EnumOrdinal")
  private void drawRoute(Route route) {
    String style = STYLES[route.ordinal()] + " stroke-width='2' fill='none'";
    String line =
        IntStream.range(0, points.size())
            .mapToObj(i -> format("%.1f,%.1f", x(i), y(points.get(i).rate(route))))
            .collect(Collectors.joining(" "));
    svg.append(format("<polyline points='%s' %s/>\n", line, style));
    int keyLeft = LEFT + 20 + route.ordinal() * 135;
    svg.append(format("<path d='M%d %dh26' %s/>\n", keyLeft, TOP - 22, style));
    text(keyLeft + 32, TOP - 18, "", route.label);
  }

  private void text(double x, double y, String style, String text) {
    String escaped = XmlEscapers.xmlContentEscaper().escape(text);
    svg.append(format("<text x='%.1f' y='%.1f' %s>%s</text>\n", x, y, style, escaped));
  }

  private double x(int point) {
    return LEFT + (RIGHT - LEFT) * (double) point / Math.max(1, points.size() - 1);
  }

  private double y(double rate) {
    return BOTTOM - (BOTTOM - TOP) * (Math.log10(rate) - lowest) / (highest - lowest);
  }
}
