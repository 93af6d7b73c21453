# frozen_string_literal: true

module Leadscore
  # An app's key and, during a rotation, the prepared key that will replace it.
  class AppKeys
    def initialize(app_key, prepared_key)
      current = Secret.for_header(app_key, 'app_key') or raise ArgumentError, 'app_key is blank'
      @keys = [current, Secret.for_header(prepared_key, 'prepared_key')].compact
    end

    # Yields a key, and after a 401 the other one. The key that worked is the first to be tried next time.
    def try_each
      first, second = @keys
      begin
        yield first
      rescue Unauthorized
        raise unless second

        yield(second).tap { @keys = [second, first] }
      end
    end
  end
end
