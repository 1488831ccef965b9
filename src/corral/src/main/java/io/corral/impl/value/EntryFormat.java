package io.corral.impl.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.corral.impl.coherence.Stamp;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Stored} as bytes, for Redis and for followers. Numbers are big-endian, and a text is a
 * 16-bit length and UTF-8.
 *
 * <pre>
 * u8   format, which is 2
 * u32  CRC-32C of all that follows
 * i64  epoch, seq, loadedAt, lifetime, loadTime
 * u8   trust
 * i32  the number of tags, then each as a text
 * i32  the number of inherited scopes, then each as an i64
 * text the ETag, or empty
 * u8   0 for absent, which ends the entry; 2 if the loader gave a longer ttl; otherwise 1.
 *      4 is added if the value is compressed.
 * text the media type
 * u8   the kind of {@link Encoding}
 * i32  the length of its detail, then the detail
 * i32  the length of the value, if it is compressed
 *      the value to the end, or its one block of LZ4
 * </pre>
 *
 * <p>Format 1, which is still read, has no encoding.
 */
public final class EntryFormat {
  private static final byte FORMAT = 2;

  private static final byte WITHOUT_ENCODING = 1;
  private static final byte ABSENT = 0;
  private static final byte PRESENT = 1;
  private static final byte WITH_OWN_TTL = 2;
  private static final byte COMPRESSED = 4;
  private static final int CHECKED_FROM = 5;
  private static final int FIXED_BYTES = CHECKED_FROM + 5 * Long.BYTES + 2 * Integer.BYTES + 2;
  private static final List<Stored.Trust> TRUSTS = List.of(Stored.Trust.values());

  private EntryFormat() {}

  public static byte[] write(Stored stored) {
    return write(stored, /* mayCompress= */ false);
  }

  public static byte[] write(Stored stored, boolean mayCompress) {
    List<byte[]> tags = new ArrayList<>(stored.tags().size());
    stored.tags().forEach(tag -> tags.add(tag.getBytes(UTF_8)));
    byte[] etag = Objects.requireNonNullElse(stored.etag(), "").getBytes(UTF_8);
    Content content = stored.content();
    byte[] mediaType = content == null ? null : content.mediaType().getBytes(UTF_8);
    int textBytes = sizeOf(etag) + (mediaType == null ? 0 : sizeOf(mediaType));
    byte[] plain = content == null ? new byte[0] : content.bytes();
    ByteBuffer block =
        mayCompress && plain.length >= Compression.FROM_BYTES ? Compression.compress(plain) : null;
    int formBytes = block == null ? plain.length : Integer.BYTES + block.remaining();
    int valueBytes =
        content == null ? 0 : 1 + Integer.BYTES + content.encoding().detail().length + formBytes;
    for (byte[] tag : tags) {
      textBytes += sizeOf(tag);
    }
    byte[] entry =
        new byte[FIXED_BYTES + textBytes + stored.inherited().length * Long.BYTES + valueBytes];

    ByteBuffer out = ByteBuffer.wrap(entry).put(FORMAT).putInt(0);
    out.putLong(stored.stamp().epoch()).putLong(stored.stamp().seq());
    out.putLong(stored.loadedAt()).putLong(stored.lifetime()).putLong(stored.loadTime());
    out.put((byte) TRUSTS.indexOf(stored.trust())).putInt(tags.size());
    tags.forEach(tag -> putText(out, tag));
    out.putInt(stored.inherited().length);
    for (long scope : stored.inherited()) {
      out.putLong(scope);
    }
    putText(out, etag);
    byte kind = content == null ? ABSENT : stored.ownTtl() ? WITH_OWN_TTL : PRESENT;
    out.put(block == null ? kind : (byte) (kind | COMPRESSED));
    if (content != null) {
      putText(out, requireNonNull(mediaType));
      Encoding encoding = content.encoding();
      out.put(encoding.code()).putInt(encoding.detail().length).put(encoding.detail());
      if (block == null) {
        out.put(plain);
      } else {
        out.putInt(plain.length).put(block);
      }
    }
    out.putInt(1, checksum(out.position(CHECKED_FROM)));
    return entry;
  }

  /** Returns null for bytes that are damaged, or of another format. */
  public static @Nullable Stored read(ByteBuffer entry) {
    return read(entry, length -> {});
  }

  /** The same, with what is told the length of a compressed value first, and may throw. */
  public static @Nullable Stored read(ByteBuffer entry, LongConsumer beforeExpanding) {
    return read(entry, /* withValue= */ true, beforeExpanding);
  }

  /** The same as if the value were absent, which is enough to judge its stamp and lifetime. */
  public static @Nullable Stored readWithoutValue(ByteBuffer entry) {
    return read(entry, /* withValue= */ false, length -> {});
  }

  private static @Nullable Stored read(
      ByteBuffer entry, boolean withValue, LongConsumer beforeExpanding) {
    ByteBuffer in = entry.duplicate();
    byte format = in.remaining() < FIXED_BYTES ? 0 : in.get();
    if ((format != FORMAT && format != WITHOUT_ENCODING) || in.getInt() != checksum(in)) {
      return null;
    }
    try {
      Stamp stamp = new Stamp(in.getLong(), in.getLong());
      long loadedAt = in.getLong();
      long lifetime = in.getLong();
      long loadTime = in.getLong();
      Stored.Trust trust = TRUSTS.get(in.get());
      List<String> tags = getTags(in);
      long[] inherited = getScopes(in);
      String etag = emptyToNull(getText(in));
      byte kind = in.get();
      Content content =
          kind == ABSENT || !withValue
              ? null
              : getContent(in, format, (kind & COMPRESSED) != 0, beforeExpanding);
      return new Stored(
          stamp,
          loadedAt,
          lifetime,
          (kind & WITH_OWN_TTL) != 0,
          loadTime,
          trust,
          tags,
          inherited,
          etag,
          content);
    } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
      return null;
    }
  }

  private static Content getContent(
      ByteBuffer in, byte format, boolean compressed, LongConsumer beforeExpanding) {
    String mediaType = getText(in);
    Encoding encoding =
        format == WITHOUT_ENCODING
            ? Encoding.of(Encoding.Kind.OLD_ENTRY)
            : Encoding.of(in.get(), take(in, Objects.checkIndex(in.getInt(), in.remaining() + 1)));
    if (!compressed) {
      return new Content(mediaType, take(in, in.remaining()), encoding);
    }
    int length = in.getInt();
    beforeExpanding.accept(length);
    byte[] value = Compression.expand(in, length);
    if (value == null) {
      throw new BufferUnderflowException();
    }
    return new Content(mediaType, value, encoding);
  }

  private static int checksum(ByteBuffer rest) {
    CRC32C crc = new CRC32C();
    crc.update(rest.duplicate());
    return (int) crc.getValue();
  }

  private static int sizeOf(byte[] text) {
    return Short.BYTES + text.length;
  }

  private static void putText(ByteBuffer out, byte[] text) {
    out.putShort((short) text.length).put(text);
  }

  private static List<String> getTags(ByteBuffer in) {
    String[] tags = new String[getCount(in)];
    Arrays.setAll(tags, i -> getText(in));
    return List.of(tags);
  }

  private static long[] getScopes(ByteBuffer in) {
    long[] scopes = new long[getCount(in)];
    Arrays.setAll(scopes, i -> in.getLong());
    return scopes;
  }

  private static int getCount(ByteBuffer in) {
    return Objects.checkIndex(in.getInt(), in.remaining());
  }

  private static String getText(ByteBuffer in) {
    return new String(take(in, Short.toUnsignedInt(in.getShort())), UTF_8);
  }

  private static @Nullable String emptyToNull(String text) {
    return text.isEmpty() ? null : text;
  }

  private static byte[] take(ByteBuffer in, int length) {
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
