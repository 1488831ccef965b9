package io.corral.impl.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.corral.Codec;
import io.corral.impl.value.Content;
import io.corral.impl.value.Decoded;
import io.vertx.core.buffer.Buffer;
import java.lang.reflect.Type;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The built-in codecs, and what Corral needs of any codec beyond its interface. */
public final class Codecs {
  static final Codec<String> STRING = new StringCodec();
  private static final Codec<Buffer> BUFFER = new BufferCodec();

  /**
   * Content that is known to give back a value.
   *
   * @param readBack what it gave, if a reader may have that object
   */
  record Encoded<V>(Content content, @Nullable V readBack) {}

  private Codecs() {}

  @SuppressWarnings("unchecked") // V is the class that was just compared.
  public static <V> Codec<V> forType(Class<V> type) {
    if (type == String.class) {
      return (Codec<V>) STRING;
    }
    return type == Buffer.class ? (Codec<V>) BUFFER : json(type);
  }

  public static <V> Codec<V> json(Type type) {
    return new JsonCodec<>(type, ClassModel.PLAIN);
  }

  /** The JSON of {@link AllFields}. */
  @SuppressWarnings("unchecked") // The type was just compared.
  public static <V> Codec<V> allFields(Type type) {
    return type == String.class ? (Codec<V>) STRING : new JsonCodec<>(type, AllFields.MODEL);
  }

  public static <V> Codec<V> json(ObjectMapper mapper, Type type) {
    return new JsonCodec<>(requireNonNull(mapper, "mapper"), requireNonNull(type, "type"));
  }

  public static <V> Codec<V> shared(Codec<V> codec) {
    return codec.isShared() ? codec : new Shared<>(codec);
  }

  /** Equal for two codecs that read and write the same values, and fit for an error message. */
  public static String describe(Codec<?> codec) {
    String name =
        unwrap(codec) instanceof JsonCodec<?> json
            ? json.describe()
            : unwrap(codec).getClass().getName();
    return codec.isShared() ? name + ", shared" : name;
  }

  /** The class of a codec that Corral did not make, whether or not it is marked as shared. */
  public static @Nullable Class<?> customClassOf(Codec<?> codec) {
    Class<?> type = unwrap(codec).getClass();
    return type.getPackageName().equals(Codecs.class.getPackageName()) ? null : type;
  }

  /** Whether it is the JSON of this very class, by any mapper. */
  public static boolean isJsonOf(Codec<?> codec, Class<?> type) {
    return unwrap(codec) instanceof JsonCodec<?> json && json.isOf(type);
  }

  /** Whether the local tier may hold its values decoded as well. */
  public static boolean keepsDecoded(Codec<?> codec) {
    return codec.isShared() || codec instanceof JsonCodec<?>;
  }

  /** Null if each caller's value has to be decoded from the content. */
  static @Nullable Templates templatesOf(Codec<?> codec, Content content) {
    return codec instanceof JsonCodec<?> json ? json.templatesOf(content.encoding().kind()) : null;
  }

  /** What writes the content again from its shared value, as {@link Decoded} asks, or null. */
  static @Nullable Function<Object, byte[]> writerOfShared(Codec<?> codec, Content content) {
    if (codec instanceof StringCodec) {
      return text -> ((String) text).getBytes(UTF_8);
    }
    return codec instanceof JsonCodec<?> json && json.hasOnlyPlainRecords()
        ? json.writerOf(content)
        : null;
  }

  /** The same for a template, which holds nothing but enums that has a serializer of its own. */
  static @Nullable Function<Object, byte[]> writerOfTemplates(Codec<?> codec, Content content) {
    return codec instanceof JsonCodec<?> json ? json.writerOf(content) : null;
  }

  /** Decodes what another version of the program may have written. */
  public static <V> V decodeChecked(Codec<V> codec, Content content) {
    return decode(codec, content, true);
  }

  /** Like {@link #decodeChecked}, with null for content that is absent or does not decode. */
  public static <V> @Nullable V decodeIfReadable(Codec<V> codec, @Nullable Content content) {
    try {
      return content == null ? null : decodeChecked(codec, content);
    } catch (RuntimeException otherFormat) {
      return null;
    }
  }

  /** Decodes content that has passed {@link #decodeChecked}. */
  static <V> V decode(Codec<V> codec, Content content) {
    return decode(codec, content, false);
  }

  /** Encodes a loaded value, and fails now if readers would not get it back later. */
  public static <V> Content encode(Codec<V> codec, V value) {
    return encodeAndReadBack(codec, value).content();
  }

  static <V> Encoded<V> encodeAndReadBack(Codec<V> codec, V value) {
    if (unwrap(codec) instanceof JsonCodec<V> json) {
      return json.toContent(value);
    }
    if (codec instanceof StringCodec) {
      return new Encoded<>(
          new Content(MediaTypes.TEXT, StringCodec.bytesOf((String) value)), value);
    }
    Content content = new Content(codec.mediaType(), codec.encode(value).getBytes());
    return new Encoded<>(content, decode(codec, content));
  }

  /**
   * Rewrites what a URL or an event-bus loader sent as the codec would have written it. The origin
   * may send fields that the type ignores, or text in another charset.
   */
  public static <V> Content adopt(Codec<V> codec, Content sent) {
    if (unwrap(codec) instanceof JsonCodec<V> json) {
      return json.adopt(sent);
    }
    V value = decode(codec, sent);
    return codec instanceof StringCodec && !Charsets.of(sent).equals(UTF_8)
        ? encode(codec, value)
        : sent;
  }

  @SuppressWarnings("unchecked") // The codec of strings.
  private static <V> V decode(Codec<V> codec, Content content, boolean check) {
    if (unwrap(codec) instanceof JsonCodec<V> json) {
      return json.fromContent(content, check);
    }
    return codec instanceof StringCodec
        ? (V) Charsets.text(content)
        : requireNonNull(codec.decode(Buffer.buffer(content.bytes())), "the codec decoded null");
  }

  private static <V> Codec<V> unwrap(Codec<V> codec) {
    return codec instanceof Shared<V> shared ? shared.codec : codec;
  }

  private record Shared<V>(Codec<V> codec) implements Codec<V> {
    @Override
    public Buffer encode(V value) {
      return codec.encode(value);
    }

    @Override
    public V decode(Buffer bytes) {
      return codec.decode(bytes);
    }

    @Override
    public String mediaType() {
      return codec.mediaType();
    }

    @Override
    public boolean isShared() {
      return true;
    }
  }

  private static final class BufferCodec implements Codec<Buffer> {
    @Override
    public Buffer encode(Buffer value) {
      return value;
    }

    @Override
    public Buffer decode(Buffer bytes) {
      return bytes;
    }
  }
}
