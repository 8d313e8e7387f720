package io.pollux.samples.flags;

import static java.util.Objects.requireNonNullElse;

import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Reads a flag such as {@code db:5432} or {@code [::1]:80}, and leaves the name unresolved. */
public final class HostAndPort implements CommandLine.ITypeConverter<InetSocketAddress> {
  private static final Pattern FORM = Pattern.compile("(?:\\[(.+)]|([^:\\s]+)):(\\d{1,5})");

  @Override
  public InetSocketAddress convert(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches() || Integer.parseInt(parts.group(3)) > 65535) {
      throw new CommandLine.TypeConversionException("'" + text + "' is not HOST:PORT");
    }
    return InetSocketAddress.createUnresolved(
        requireNonNullElse(parts.group(1), parts.group(2)), Integer.parseInt(parts.group(3)));
  }
}
