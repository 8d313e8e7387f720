package io.pollux.http.internal.stream;

import io.pollux.core.Connection;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A range of a file, which a connection may send without reading it.
 *
 * @param key the file's identity when the range was chosen
 */
public record FileRegion(Path file, @Nullable Object key, long position, long length)
    implements BodySource {

  public void sendTo(Connection connection) throws IOException {
    connection.sendFile(file, position, length);
    requireSameFile();
  }

  public void copyTo(OutputStream out) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      requireSameFile();
      WritableByteChannel target = Channels.newChannel(out);
      for (long sent = 0, step = 1; sent < length && step > 0; sent += step) {
        step = channel.transferTo(position + sent, length - sent, target);
      }
    }
  }

  /** Call this after opening it. Another file at its path would pass for it, cut to its length. */
  private void requireSameFile() throws IOException {
    if (!Objects.equals(key, Files.readAttributes(file, BasicFileAttributes.class).fileKey())) {
      throw new FileSystemException(
          file.toString(), null, "it was replaced after its body was made");
    }
  }
}
