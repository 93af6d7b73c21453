# frozen_string_literal: true

module Leadscore
  # Converts Ruby and Rails values to what `JSON.generate` writes the way leadscore reads it.
  module Values
    # leadscore compares ids exactly and returns them, so their text is never normalised.
    ID_KEYS = %w[id group version].freeze
    SECONDS_PER_DAY = 86_400

    # A decimal that is written as a JSON number with all its digits. Rails would write it as a string.
    class Decimal
      def initialize(digits)
        @digits = digits
      end

      def to_json(*) = @digits

      def to_s = @digits
    end

    class << self
      def convert(value)
        case value
        when nil, true, false, Integer, Decimal then value
        when String, Symbol then text(value)
        # A duration claims to be a Numeric, so it has to come first.
        when ->(other) { other.respond_to?(:in_days) } then number(value.to_f / SECONDS_PER_DAY)
        when Numeric then number(value)
        when Time, DateTime then Times.format(value)
        when Date then value.iso8601
        else compound(value)
        end
      end

      # Returns valid UTF-8 in NFC. Decomposed Vietnamese would count up to three characters for a letter.
      def text(value) = utf8(value.to_s).unicode_normalize(:nfc)

      def id(value, name)
        id = utf8(value.to_s)
        raise InvalidValue, "#{name} is missing" if id.empty?

        id
      end

      # Returns at most `limit` characters, without splitting an emoji or a letter from its accents.
      def truncate(text, limit)
        text.size <= limit ? text : text[0..limit].sub(/\X\z/, '')
      end

      # Returns the fields of a hash, a record or a struct, by name.
      def fields(object)
        return object.serializable_hash if object.respond_to?(:serializable_hash)
        raise InvalidValue, "expected a hash or a record, got a #{object.class}" unless object.respond_to?(:each_pair)

        object.to_h.transform_keys { text(_1) }
      end

      # Returns one field of a hash or of an object, or nil if it has none by that name.
      def field(object, name)
        return object.fetch(name) { object[name.to_s] } if object.is_a?(Hash)
        return object.public_send(name) if object.respond_to?(name)

        fields(object)[name.to_s] if object.respond_to?(:each_pair)
      end

      private

      def compound(value)
        return [convert(value.begin), convert(last_of(value))] if value.is_a?(Range)
        return value.map { convert(_1) } if value.is_a?(Enumerable) && !value.respond_to?(:each_pair)
        return address(value) if defined?(IPAddr) && value.is_a?(IPAddr)

        fields(value).to_h { |key, item| [key, member(key, item)] }
      end

      # PostgreSQL returns every range of integers or dates without its end: 6..10 comes back as 6...11.
      def last_of(range)
        discrete = range.end.is_a?(Integer) || range.end.instance_of?(Date)
        range.exclude_end? && discrete ? range.end - 1 : range.end
      end

      def address(ip)
        if ip.prefix == (ip.ipv4? ? 32 : 128)
          ip.to_s
        else
          "#{ip}/#{ip.prefix}"
        end
      end

      def member(key, value) = ID_KEYS.include?(key) && value.is_a?(String) ? utf8(value) : convert(value)

      def number(value)
        return unless value.finite?
        return value.to_i if value == value.to_i

        defined?(BigDecimal) && value.is_a?(BigDecimal) ? Decimal.new(value.to_s('F')) : value.to_f
      end

      # Sockets and some database drivers label UTF-8 as binary.
      def utf8(text)
        unlabelled = [Encoding::BINARY, Encoding::US_ASCII].include?(text.encoding)
        text = text.dup.force_encoding(Encoding::UTF_8) if unlabelled
        text.encode(Encoding::UTF_8, invalid: :replace, undef: :replace).scrub
      end
    end
  end
end
