package io.pollux.http.internal.deflate;

import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.net.ProtocolException;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** Copies a stream out of gzip. However that ends, zlib's memory is freed. */
public final class Gzip {
  private static final int PIECE_BYTES = 16 * 1024;

  /** What {@link #decompress} keeps while it runs. */
  public static final int WORK_BYTES = Zlib.INFLATER_BYTES + 2 * PIECE_BYTES;

  private Gzip() {}

  /**
   * Fails as soon as there would be more than {@code maxBytes}. No input at all gives no output.
   */
  public static void decompress(InputStream source, OutputStream out, long maxBytes)
      throws IOException {
    int first = source.read();
    if (first < 0) {
      return;
    }
    PushbackInputStream in = new PushbackInputStream(source);
    in.unread(first);
    try (InputStream plain = new GZIPInputStream(new AlwaysAvailable(in), PIECE_BYTES)) {
      byte[] piece = new byte[PIECE_BYTES];
      long total = 0;
      for (int length = plain.read(piece); length >= 0; length = plain.read(piece)) {
        total += length;
        if (total > maxBytes) {
          throw new ProtocolException(
              "the body inflates to over its limit of " + maxBytes + " bytes");
        }
        out.write(piece, 0, length);
      }
    } catch (EOFException | ZipException e) {
      throw new IOException("the body's gzip is damaged or cut off: " + e, e);
    }
    in.transferTo(OutputStream.nullOutputStream()); // the JDK hides a failure after the last member
  }

  /** JDK 22 looks for a further member of the file only if bytes are said to be waiting. */
  private static final class AlwaysAvailable extends FilterInputStream {
    AlwaysAvailable(InputStream in) {
      super(in);
    }

    @Override
    public int available() {
      return 1;
    }

    @Override
    public void close() {}
  }
}
