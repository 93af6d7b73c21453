# frozen_string_literal: true

module Leadscore
  module Testing
    # Answers a {Fake}'s calls about studies. A study is completed as soon as it is started.
    class StudyDesk
      attr_reader :leads
      attr_writer :result

      def initialize
        @studies = {}
        @leads = []
        @result = { 'recommendation' => 'keep' }
      end

      def answer(method, path, body)
        return open_study(JSON.parse(body)) if path.empty?

        study = @studies.fetch(path.first) { raise NotFound.new(404, { 'error_code' => 'study_not_found' }) }
        case [method, path[1]]
        in ['POST', 'leads'] then study.tap { leads.concat(JSON.parse(body)['leads']) }
        in ['POST', 'start'] then complete(study)
        in ['GET', 'report'] then '<!doctype html><title>Study</title>'
        in ['DELETE', nil] then @studies.delete(path.first) && nil
        else study
        end
      end

      private

      def complete(study)
        study.merge!('status' => 'completed', 'finished_at' => Times.format(Time.now), 'result' => @result)
      end

      def open_study(request)
        id = request['request_id']
        @studies[id] ||= { 'study_id' => id, **request.slice('account_id', 'request_id'), 'status' => 'open' }
      end
    end
  end
end
