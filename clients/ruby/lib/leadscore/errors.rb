# frozen_string_literal: true

module Leadscore
  # The base of every error that a client or the request builder raises.
  class Error < StandardError
    # Returns true if sending the same request again may succeed.
    def retryable? = false

    # Returns the seconds that the server asked us to wait, if it did.
    def retry_after = nil
  end

  # The request builder cannot use a value. Nothing was sent.
  class InvalidValue < Error; end

  # The Rails engine lacks a setting.
  class ConfigurationError < Error; end

  # No whole reply arrived. The server may have stored the request all the same.
  class ConnectionError < Error
    def retryable? = true
  end

  # Connecting, sending or reading took too long.
  class TimeoutError < ConnectionError; end

  # leadscore, or a proxy in front of it, answered with an error.
  class ApiError < Error
    RETRYABLE_STATUSES = [408, 429, 500, 502, 503, 504].freeze

    attr_reader :status, :retry_after, :x_request_id

    # Returns the error of the right class for a `Net::HTTPResponse`.
    def self.from(response)
      status = response.code.to_i
      type = ERRORS_BY_STATUS.fetch(status) { status >= 500 ? ServerError : ApiError }
      type.new(status, parse_problem(response),
               retry_after: parse_retry_after(response['Retry-After'].to_s), x_request_id: response['X-Request-Id'])
    end

    # A proxy's error page is not a problem document, and is left out.
    def self.parse_problem(response)
      response.content_type == 'application/problem+json' ? Hash.try_convert(JSON.parse(response.body.to_s)).to_h : {}
    rescue JSON::ParserError
      {}
    end

    def self.parse_retry_after(header)
      header.match?(/\A\d+\z/) ? header.to_i : [Time.httpdate(header) - Time.now, 0].max
    rescue ArgumentError
      nil
    end
    private_class_method :parse_problem, :parse_retry_after

    def initialize(status, problem = {}, retry_after: nil, x_request_id: nil)
      @status = status
      @problem = problem
      @retry_after = retry_after
      @x_request_id = x_request_id
      faults = errors.map { "#{_1['pointer']}: #{_1['detail']}." }
      super(["HTTP #{status}", error_code && "#{error_code}:", problem['detail'], *faults].compact.join(' '))
    end

    # Returns a code such as "overloaded", or nil if a proxy answered.
    def error_code = @problem['error_code']

    # Returns the run that already holds the `request_id`, on a conflict.
    def run_id = @problem['run_id']

    # Returns the study that already holds the `request_id`, on a conflict.
    def study_id = @problem['study_id']

    # Returns the `pointer` and `detail` of each fault in an invalid request.
    def errors = @problem.fetch('errors', [])

    def retryable? = RETRYABLE_STATUSES.include?(status)
  end

  class Unauthorized < ApiError; end
  class Forbidden < ApiError; end
  class NotFound < ApiError; end
  class IdempotencyConflict < ApiError; end
  class PayloadTooLarge < ApiError; end
  class ValidationFailed < ApiError; end
  class ServerError < ApiError; end
  class Unavailable < ServerError; end

  ERRORS_BY_STATUS = {
    401 => Unauthorized, 403 => Forbidden, 404 => NotFound, 409 => IdempotencyConflict, 413 => PayloadTooLarge,
    422 => ValidationFailed, 502 => Unavailable, 503 => Unavailable, 504 => Unavailable
  }.freeze
end
