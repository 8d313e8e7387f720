package io.pollux.web;

import static java.util.Objects.checkFromIndexSize;
import static java.util.Objects.requireNonNullElse;

import io.pollux.http.HttpException;
import io.pollux.http.Request;
import io.pollux.web.internal.FormParser;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** The parts of one form, in the order sent. For one thread at a time, which it may block. */
public final class FormReader {
  private final FormParser parser;
  private final FormLimits limits;
  private @Nullable Content current;
  private int parts;
  private long memoryBytes;

  private FormReader(FormParser parser, FormLimits limits) {
    this.parser = parser;
    this.limits = limits;
  }

  /** Takes the body of {@code request}. */
  static FormReader of(Request request, FormLimits limits) {
    if (request.header("Content-Encoding") != null) {
      throw new HttpException(415, "a form cannot have a Content-Encoding");
    }
    return new FormReader(
        FormParser.of(
            requireNonNullElse(request.header("Content-Type"), ""), request.body()::stream),
        limits);
  }

  /** Passes over the rest of the last part, and returns the next, or null after the last. */
  public @Nullable Part next() throws IOException {
    if (current != null) {
      current.transferTo(OutputStream.nullOutputStream());
      current = null;
    }
    FormParser.Head head = parser.nextHead();
    if (head == null) {
      return null;
    }
    if (++parts > limits.maxParts) {
      throw new HttpException(413, "the form has more than maxParts (" + limits.maxParts + ")");
    }
    countMemory(head.name().length() + requireNonNullElse(head.fileName(), "").length());
    current = new Content();
    return new Part(head, current);
  }

  private void countMemory(int bytes) {
    memoryBytes += bytes;
    if (memoryBytes > limits.maxMemoryBytes) {
      throw new HttpException(
          413, "the form's fields are over maxMemoryBytes (" + limits.maxMemoryBytes + ")");
    }
  }

  /** The bytes of one part. */
  final class Content extends InputStream {
    private long size;

    byte[] readWhole() throws IOException {
      byte[] bytes =
          readNBytes(Math.clamp(limits.maxMemoryBytes - memoryBytes + 1, 0, Integer.MAX_VALUE));
      countMemory(bytes.length);
      return bytes;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      checkFromIndexSize(offset, length, target.length);
      if (!equals(current)) {
        throw new IllegalStateException("a part can be read only until the next is taken");
      }
      int count = length == 0 ? 0 : parser.read(target, offset, length);
      size += Math.max(0, count);
      if (size > limits.maxPartBytes) {
        throw new HttpException(
            413, "a part of the form is over maxPartBytes (" + limits.maxPartBytes + ")");
      }
      return count;
    }
  }
}
