# frozen_string_literal: true

module Leadscore
  # Text that must not reach a log or an error page. It lives in a closure, because `inspect`, `to_yaml` and Rails'
  # `to_json` all print instance variables.
  class Secret
    # Returns a key to send in a header, or nil for a blank one. Net::HTTP's own complaint would quote the key.
    def self.for_header(text, name)
      key = text.to_s.b.strip
      raise ArgumentError, "#{name} has a line break or another control character" if key.match?(/[[:cntrl:]]/)

      new(key) unless key.empty?
    end

    def initialize(text)
      @reveal = -> { text }
    end

    def reveal = @reveal.call

    def to_s = '[FILTERED]'
    alias inspect to_s

    def as_json(*) = to_s
  end
end
