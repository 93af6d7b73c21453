# frozen_string_literal: true

require_relative 'test_helper'
require 'active_support'
require 'active_support/json'
require 'active_support/core_ext/object/json'
require 'stringio'
require 'yaml'

# Runs the receiver against every signature vector of both contract packs.
class ReceiverTest < Minitest::Test
  Clock = Struct.new(:now)

  def each_vector(&block)
    %w[lead-scoring/v2 lead-scoring-webhook/v1].each do |name|
      pack = "#{PROJECT}/contracts/#{name}"
      file = JSON.parse(File.binread("#{pack}/signature-vectors.json"))
      refute_empty file['vectors']
      protocol = file['protocol'].tr('-', '_').to_sym
      file['vectors'].map { _1.merge('protocol' => protocol, 'body' => File.binread("#{pack}/#{_1['fixture']}")) }
                     .each(&block)
    end
  end

  def post(vector, late: 0, **key)
    key = Leadscore::Key.new(secret: vector['secret'], id: vector['key_id'], **key)
    clock = Clock.new(Time.at(vector['signed_at'] + late))
    receiver = Leadscore::Receiver.new(vector['protocol'], [key], clock: clock) { |event| [200, event] }
    env = vector['headers'].transform_keys { "HTTP_#{_1.upcase.tr('-', '_')}" }
    receiver.call(env.merge('rack.input' => StringIO.new(vector['body']), 'rack.errors' => @log = StringIO.new))
  end

  def signed(vector, body)
    headers = vector['headers'].transform_keys(&:downcase)
    name = headers.keys.grep(/signature/).first
    text = [headers['x-dotb-webhook-id'], headers[name.sub('signature', 'timestamp')], body.b].compact.join('.')
    headers[name] = headers[name][/.*=/] + OpenSSL::HMAC.hexdigest('SHA256', vector['secret'], text)
    vector.merge('headers' => headers, 'body' => body)
  end

  def test_a_signed_body_that_is_no_event_is_a_bad_request
    each_vector do |vector|
      assert_equal 200, post(signed(vector, "#{vector['body']} ")).first
      ['{"event', '[]', 'null', '7', '{}', '', vector['body'].sub('-42', "\xFF".b)].each do |body|
        status, _, reply = post(signed(vector, body))
        assert_equal [400, 'invalid_event'], [status, JSON.parse(reply.join)['error_code']]
      end
    end
  end

  def test_a_failed_authentication_is_logged_without_the_secret_or_the_body
    each_vector do |vector|
      post(vector, secret: 'x' * 32)
      assert_equal "leadscore webhook refused with 401 authentication_failed: the signature is wrong\n", @log.string
    end
  end

  def test_nothing_prints_a_secret
    secret = 'hush' * 8
    key = Leadscore::Key.new(secret: secret, id: 'k1')
    client = Leadscore::Client.new(url: 'http://127.0.0.1', app_key: secret, prepared_key: secret)
    [key, Leadscore::Receiver.new(:notification, [key]) { [202, {}] }, client].each do |holder|
      %i[to_s inspect to_json].each { refute_includes holder.public_send(_1), 'hush' }
    end
    refute_includes key.to_yaml + JSON.generate([key]), 'hush'
    assert_equal secret, key.secret
  end

  def test_every_vector_is_verified_and_handed_over
    each_vector do |vector|
      status, _, body = post(vector)
      assert_equal [200, JSON.parse(vector['body'])], [status, JSON.parse(body.join)]
    end
  end

  def test_a_tampered_or_oversized_body_is_refused
    each_vector do |vector|
      assert_equal 401, post(vector.merge('body' => vector['body'].sub('-42', '-43'))).first
      assert_equal 413, post(vector.merge('body' => vector['body'].ljust(8193))).first
    end
  end

  def test_a_missing_or_garbled_header_is_refused
    each_vector do |vector|
      vector['headers'].keys.product([nil, "\xFF"]) do |name, value|
        assert_equal 401, post(vector.merge('headers' => vector['headers'].merge(name => value))).first
      end
    end
  end

  def test_five_minutes_either_way_is_fresh
    each_vector do |vector|
      assert_equal [401, 200, 200, 401], ([-301, -300, 300, 301].map { post(vector, late: _1).first })
    end
  end

  def test_another_or_an_expired_key_is_refused
    each_vector do |vector|
      assert_equal 401, post(vector, secret: 'x' * 32).first
      assert_equal [200, 401], ([1, 0].map { post(vector, expires_at: Time.at(vector['signed_at'] + _1)).first })
    end
  end
end
