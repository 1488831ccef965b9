package io.corral.impl.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.impl.coherence.Stamp;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Stored} as bytes, for Redis and for followers. Numbers are big-endian, and a text is a
 * 16-bit length and UTF-8.
 *
 * <pre>
 * u8   format, which is 1
 * u32  CRC-32C of all that follows
 * i64  epoch, seq, loadedAt, lifetime, loadTime
 * i32  the number of tags, then each as a text
 * u8   0 for absent; or 1, the media type as a text, and the value to the end
 * </pre>
 */
public final class EntryFormat {
  private static final byte FORMAT = 1;
  private static final int CHECKED_FROM = 5;
  private static final int FIXED_BYTES = CHECKED_FROM + 5 * Long.BYTES + Integer.BYTES + 1;

  private EntryFormat() {}

  public static byte[] write(Stored stored) {
    List<byte[]> texts = new ArrayList<>();
    stored.tags().forEach(tag -> texts.add(tag.getBytes(UTF_8)));
    Content content = stored.content();
    if (content != null) {
      texts.add(content.mediaType().getBytes(UTF_8));
    }
    int textBytes = texts.stream().mapToInt(text -> Short.BYTES + text.length).sum();
    byte[] entry = new byte[FIXED_BYTES + textBytes + stored.size()];
    ByteBuffer out = ByteBuffer.wrap(entry);
    out.put(FORMAT).putInt(0);
    out.putLong(stored.stamp().epoch()).putLong(stored.stamp().seq());
    out.putLong(stored.loadedAt()).putLong(stored.lifetime()).putLong(stored.loadTime());
    int tags = stored.tags().size();
    out.putInt(tags);
    texts.subList(0, tags).forEach(tag -> putText(out, tag));
    out.put((byte) (content == null ? 0 : 1));
    if (content != null) {
      putText(out, texts.get(tags));
      out.put(content.bytes());
    }
    out.putInt(1, checksum(entry));
    return entry;
  }

  /** Returns null for bytes that are damaged, or of another format. */
  public static @Nullable Stored read(byte[] entry) {
    ByteBuffer in = ByteBuffer.wrap(entry);
    if (entry.length < FIXED_BYTES || in.get() != FORMAT || in.getInt() != checksum(entry)) {
      return null;
    }
    try {
      Stamp stamp = new Stamp(in.getLong(), in.getLong());
      long loadedAt = in.getLong();
      long lifetime = in.getLong();
      long loadTime = in.getLong();
      List<String> tags = new ArrayList<>();
      for (int left = in.getInt(); left > 0; left--) {
        tags.add(getText(in));
      }
      Content content = in.get() == 0 ? null : new Content(getText(in), take(in, in.remaining()));
      return new Stored(stamp, loadedAt, lifetime, loadTime, List.copyOf(tags), content);
    } catch (BufferUnderflowException e) {
      return null;
    }
  }

  private static int checksum(byte[] entry) {
    CRC32C crc = new CRC32C();
    crc.update(entry, CHECKED_FROM, entry.length - CHECKED_FROM);
    return (int) crc.getValue();
  }

  private static void putText(ByteBuffer out, byte[] text) {
    out.putShort((short) text.length).put(text);
  }

  private static String getText(ByteBuffer in) {
    return new String(take(in, Short.toUnsignedInt(in.getShort())), UTF_8);
  }

  private static byte[] take(ByteBuffer in, int length) {
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
