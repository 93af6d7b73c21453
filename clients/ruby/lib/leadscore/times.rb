# frozen_string_literal: true

module Leadscore
  # Reads and writes times, and names time zones.
  module Times
    # As seconds this is the year 5138, and as milliseconds 1973. A larger number is taken as milliseconds.
    MILLISECONDS_FROM = 100_000_000_000
    TIME_WITH_OFFSET = /\A\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)\z/i

    class << self
      # Returns a UTC Time, cut to the microseconds that {format} writes.
      def parse(value, name)
        time = case value
               when Time, DateTime then value.to_time
               when Numeric, /\A\d{9,}(\.\d+)?\z/ then from_unix(value.to_r)
               when TIME_WITH_OFFSET then Time.parse(value)
               else raise ArgumentError
               end
        time.getutc.floor(6)
      rescue ArgumentError, FloatDomainError
        raise InvalidValue, "#{name} must be a time, Unix seconds or milliseconds, or text with a UTC offset"
      end

      def format(time) = time.to_time.getutc.iso8601(6)

      # Returns the IANA name of a zone, or of Rails' name for it.
      def zone_name(zone)
        name = (zone.respond_to?(:name) ? zone.name : zone).to_s
        return 'Asia/Ho_Chi_Minh' if name == 'Hanoi'

        defined?(ActiveSupport::TimeZone) ? ActiveSupport::TimeZone::MAPPING.fetch(name, name) : name
      end

      private

      def from_unix(number) = Time.at(number >= MILLISECONDS_FROM ? number / 1000 : number)
    end
  end
end
