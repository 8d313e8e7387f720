package io.pollux.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Draws Pollux's lead over each peer in a report, as SVG. */
final class Chart {
  private static final Set<String> SHOWN =
      Set.of(
          "echo-small",
          "echo-large",
          "tls-small",
          "tls-large",
          "udp",
          "kv-get",
          "client",
          "http-plain",
          "http-pipelined",
          "http-tls",
          "http-proxy",
          "h2-plain",
          "h2-download",
          "ws-broadcast");
  private static final Pattern ROW =
      Pattern.compile("\\| ((?:Netty|nginx|Redis)[^|]*) \\|[^|]+\\|[^|]+\\| ([\\d.]+) \\|.*");
  private static final int WIDTH = 760;
  private static final int LEFT = 290;
  private static final int TOP = 44;
  private static final int ROW_HEIGHT = 20;

  /** A longer bar is drawn broken, or it would shrink all the others. */
  private static final double LEAD_DRAWN_MAX = 2.5;

  private record Bar(String scenario, String peer, double lead) {}

  private Chart() {}

  static String of(List<String> report) {
    List<Bar> bars = read(report);
    double scale = (WIDTH - LEFT - 50) / LEAD_DRAWN_MAX;
    int height = TOP + ROW_HEIGHT * bars.size() + 10;
    StringBuilder svg = new StringBuilder();
    svg.append(
        format(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" font-family=\"sans-serif\" font-size=\"13\">",
            WIDTH, height));
    svg.append(format("<rect width=\"%d\" height=\"%d\" fill=\"white\"/>", WIDTH, height));
    svg.append(
        text(
            10,
            22,
            "Pollux's replies per CPU second, as a multiple of each peer's. Past the line, Pollux leads."));
    for (int i = 0; i < bars.size(); i++) {
      Bar bar = bars.get(i);
      int y = TOP + ROW_HEIGHT * i;
      double length = Math.min(bar.lead, LEAD_DRAWN_MAX) * scale;
      if (i == 0 || !bars.get(i - 1).scenario.equals(bar.scenario)) {
        svg.append(text(10, y + 12, bar.scenario));
      }
      svg.append(text(120, y + 12, bar.peer));
      svg.append(
          format(
              "<rect x=\"%d\" y=\"%d\" width=\"%.0f\" height=\"15\" fill=\"%s\"/>",
              LEFT, y, length, bar.lead < 1 ? "#d95f02" : "#1b78b4"));
      if (bar.lead > LEAD_DRAWN_MAX) {
        svg.append(
            format(
                "<path d=\"M%.0f %dl-8 19\" stroke=\"white\" stroke-width=\"5\"/>",
                LEFT + length - 20, y - 2));
      }
      svg.append(
          text(
              LEFT + Math.max(scale, length) + 6,
              y + 12,
              String.format(Locale.ROOT, "%.2f", bar.lead)));
    }
    svg.append(
        format("<path d=\"M%.0f %dV%d\" stroke=\"black\"/>", LEFT + scale, TOP - 8, height - 6));
    return svg + "</svg>";
  }

  private static List<Bar> read(List<String> report) {
    List<Bar> bars = new ArrayList<>();
    String scenario = "";
    for (String line : report) {
      Matcher row = ROW.matcher(line);
      if (line.startsWith(Bench.HEADING)) {
        scenario = line.substring(Bench.HEADING.length());
      } else if (SHOWN.contains(scenario) && row.matches()) {
        bars.add(new Bar(scenario, row.group(1), Double.parseDouble(row.group(2))));
      }
    }
    return bars;
  }

  private static String text(double x, int y, String content) {
    return format(
        "<text x=\"%.0f\" y=\"%d\">%s</text>",
        x, y, content.replace("&", "&amp;").replace("<", "&lt;"));
  }

  @SuppressWarnings("AnnotateFormatMethod") // the annotation is not among the dependencies
  private static String format(String line, Object... values) {
    return String.format(Locale.ROOT, line, values) + "\n";
  }
}
